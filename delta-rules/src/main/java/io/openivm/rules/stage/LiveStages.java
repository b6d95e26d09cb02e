/*
 * Licensed under the Apache License, Version 2.0 (the "License");
 * you may not use this file except in compliance with the License.
 * You may obtain a copy of the License at
 *
 *     http://www.apache.org/licenses/LICENSE-2.0
 *
 * Unless required by applicable law or agreed to in writing, software
 * distributed under the License is distributed on an "AS IS" BASIS,
 * WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
 * See the License for the specific language governing permissions and
 * limitations under the License.
 */
package io.openivm.rules.stage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Tables;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.derive.Delta;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Leaves;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Query;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.rename;
import static io.openivm.rules.tree.Plans.repeat;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.not;
import static java.util.Objects.requireNonNull;

/**
 * The stages as a refresh would leave them, without writing anything: their stored rows plus their delta.
 * Trino evaluates a subquery anew at each use, so a stage whose delta could differ between evaluations is computed from its inputs instead.
 */
public final class LiveStages
        implements Leaves
{
    private record Outlook(CompiledStage stage, Plan rows, Optional<Delta> changes, boolean recomputed) {}

    private final Inputs inputs;
    private final Leaves tables;
    private final Derivation derivation;
    private final Map<Input, Outlook> outlooks = new HashMap<>();

    public LiveStages(List<CompiledStage> stages, Inputs inputs)
    {
        this.inputs = requireNonNull(inputs, "inputs is null");
        this.tables = new Tables(inputs);
        this.derivation = new Derivation(inputs, this);
        stages.forEach(stage -> outlooks.put(new Input.State(stage.name()), outlook(stage)));
    }

    public Optional<Query> currentRows()
    {
        return print(select(view().rows(), visibleColumns()), visibleNames());
    }

    public Optional<Query> pendingRows()
    {
        Outlook view = view();
        Delta delta = view.changes().orElseGet(() -> {
            List<Column> columns = view.stage().layout().columns();
            Plan stored = select(view.stage().layout().stored(columns), columns);
            return view.recomputed()
                    ? Delta.sum(ImmutableList.of(weighted(view.rows(), 1), weighted(stored, -1)), columns)
                    : weighted(new Plan.Values(columns, ImmutableList.of()), 1);
        });
        return print(delta.narrow(visibleColumns()).consolidated().plan(), append(visibleNames(), Inputs.WEIGHT));
    }

    @Override
    public Plan rows(Plan.Scan scan, Version version)
    {
        Outlook outlook = outlooks.get(scan.input());
        if (outlook == null) {
            return tables.rows(scan, version);
        }
        boolean changed = outlook.recomputed() || outlook.changes().isPresent();
        return version == CURRENT && changed ? new Plan.Project(outlook.rows(), fields(scan, outlook)) : tables.rows(scan, PREVIOUS);
    }

    @Override
    public Optional<Delta> changes(Plan.Scan scan)
    {
        Outlook outlook = outlooks.get(scan.input());
        if (outlook == null) {
            return tables.changes(scan);
        }
        List<Assignment> fields = fields(scan, outlook);
        return outlook.changes()
                .map(delta -> delta.map(new Plan.Project(delta.plan(), append(fields, Assignment.identity(delta.weight()))), scan.outputs()))
                .map(delta -> new Delta(rename(delta.plan(), append(scan.outputs(), Delta.newWeight())), delta.appendOnly(), delta.form()));
    }

    private Outlook outlook(CompiledStage stage)
    {
        Layout layout = stage.layout();
        Plan stored = layout.stored(layout.columns());
        if (!stage.isOutdated(inputs) && stage.inputs().stream().map(outlooks::get).noneMatch(input -> input != null && input.recomputed())) {
            Optional<Plan> writes = stage.rule().writes(derivation, layout);
            if (writes.isEmpty()) {
                return new Outlook(stage, select(stored, layout.columns()), Optional.empty(), false);
            }
            Optional<Delta> changes = stage.rule().changes(derivation, layout);
            if (changes.isPresent()) {
                Plan rows = stage.rule().current(derivation, layout)
                        .orElseGet(() -> applied(stored, new Plan.Shared(stage.name() + "_writes", writes.orElseThrow()), layout));
                return new Outlook(stage, new Plan.Shared(stage.name(), rows), Optional.of(changes.orElseThrow().named(stage.name() + "_changes")), false);
            }
        }
        Plan rows = derivation.versions().whole(layout.of(stage.rule().definition()), CURRENT);
        return new Outlook(stage, new Plan.Shared(stage.name(), rows), Optional.empty(), true);
    }

    // A union, so that a reader's filters reach the stored rows
    private static Plan applied(Plan stored, Plan writes, Layout layout)
    {
        List<Column> columns = layout.columns();
        Plan added = repeat(writes, writes.outputs().get(columns.size()).ref(), columns);
        Plan kept = stored;
        if (writes.outputs().contains(layout.storedRow())) {
            Assignment removed = new Assignment(layout.storedRow().copy(), layout.storedRow().ref());
            Column isRemoved = Column.create("removed", SqlType.BOOLEAN);
            Expression isSameRow = equal(layout.storedRow().ref(), removed.column().ref());
            Plan marked = new Plan.MarkJoin(stored, new Plan.Project(writes, ImmutableList.of(removed)), ImmutableList.of(isSameRow), isRemoved);
            kept = new Plan.Filter(marked, not(isRemoved.ref()));
        }
        return unionAll(ImmutableList.of(select(kept, columns), added));
    }

    private static List<Assignment> fields(Plan.Scan scan, Outlook outlook)
    {
        Layout layout = outlook.stage().layout();
        return scan.fields().entrySet().stream()
                .map(field -> new Assignment(field.getKey(), field.getValue().equals(Inputs.WEIGHT) ? bigint(1) : layout.columnOf(field.getValue()).ref()))
                .collect(toImmutableList());
    }

    private static Delta weighted(Plan rows, long weight)
    {
        return new Delta(extend(rows, new Assignment(Delta.newWeight(), bigint(weight))), weight > 0, Delta.Form.PHANTOM_FREE);
    }

    private Outlook view()
    {
        return outlooks.get(new Input.State(MaintenancePlan.VIEW_STAGE));
    }

    private List<Column> visibleColumns()
    {
        Layout layout = view().stage().layout();
        return layout.columns().subList(0, layout.visibleCount());
    }

    private List<String> visibleNames()
    {
        return view().stage().layout().fieldNames().subList(0, visibleColumns().size());
    }

    private Optional<Query> print(Plan plan, List<String> names)
    {
        if (PlanSize.expandedScans(plan) > PlanSize.MAX_STATEMENT_SCANS) {
            return Optional.empty();
        }
        // It is run as a view, which cannot declare functions
        return Optional.of(PlanPrinter.print(Clock.at(plan, () -> inputs.clock(CURRENT)), names, inputs::read)).filter(query -> query.getFunctions().isEmpty());
    }
}
