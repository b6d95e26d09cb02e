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
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.openivm.rules.signature.Meanings;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.expressionsOf;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.rename;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNull;
import static java.util.Objects.requireNonNull;

/**
 * The rows of a stage from the table of an earlier one that has the same rows in other columns, such as an aggregation
 * whose results are now used differently.
 */
final class Conversion
{
    private final Plan definition;
    private final Meanings meanings;
    private final StoredStage origin;
    private final Input.State table;
    private final Map<String, String> fieldsBySignature = new HashMap<>();

    /**
     * @param table the name that the earlier table is read under
     */
    Conversion(Plan definition, Meanings meanings, StoredStage origin, Input.State table)
    {
        this.definition = requireNonNull(definition, "definition is null");
        this.meanings = requireNonNull(meanings, "meanings is null");
        this.origin = requireNonNull(origin, "origin is null");
        this.table = requireNonNull(table, "table is null");
        origin.columns().forEach((field, signature) -> fieldsBySignature.putIfAbsent(signature, field));
    }

    boolean isPossible()
    {
        return meanings.of(definition).rows().equals(origin.rows()) && rows(definition.outputs(), ImmutableMap.of()).isPresent();
    }

    /**
     * Those outputs of the definition, then the hidden fields. Empty if one is neither stored nor computed from what is.
     */
    Optional<Plan> rows(List<Column> columns, Map<Column, String> hidden)
    {
        return rows(definition, columns, hidden);
    }

    // Columns that are stored are read at the level where they are found, under copies, and carried up from the scan
    private Optional<Plan> rows(Plan plan, List<Column> columns, Map<Column, String> carried)
    {
        Map<Column, String> fields = new LinkedHashMap<>(carried);
        Map<Column, Expression> values = new HashMap<>();
        for (Column column : columns) {
            Optional.ofNullable(fieldsBySignature.get(meanings.of(plan).of(column))).ifPresent(field -> {
                Column read = column.copy();
                fields.put(read, field);
                values.put(column, read.ref());
            });
        }

        Set<Column> missing = Sets.difference(ImmutableSet.copyOf(columns), values.keySet()).immutableCopy();
        Optional<Plan> input = Optional.empty();
        if (missing.isEmpty()) {
            input = Optional.of(new Plan.Scan(table, Version.PREVIOUS, fields));
        }
        else if (plan instanceof Plan.Project project) {
            List<Assignment> computed = project.assignments().stream().filter(assignment -> missing.contains(assignment.column())).collect(toImmutableList());
            computed.forEach(assignment -> values.put(assignment.column(), assignment.expression()));
            Set<String> read = Expressions.references(expressionsOf(computed));
            input = rows(project.input(), project.input().outputs().stream().filter(column -> read.contains(column.name())).collect(toImmutableList()), fields);
        }
        List<Assignment> passedOn = identities(ImmutableList.copyOf(carried.keySet()));
        return input.map(rows -> new Plan.Project(rows, concat(assign(columns, Lists.transform(columns, values::get)), passedOn)));
    }

    /**
     * The plan with the converted rows in place of each scan of the stage's own table.
     */
    Plan under(Plan plan, Layout layout)
    {
        return rewriteBottomUp(plan, node -> {
            if (!(node instanceof Plan.Scan scan && scan.input().equals(table))) {
                return node;
            }
            Map<Column, String> hidden = Maps.filterValues(scan.fields(), field -> field.equals(Inputs.WEIGHT) || field.equals(Inputs.STORED_ROW));
            Map<Column, Column> values = Maps.transformValues(Maps.filterKeys(scan.fields(), column -> !hidden.containsKey(column)), layout::columnOf);
            Plan rows = rows(ImmutableSet.copyOf(values.values()).asList(), hidden).orElseThrow();
            return new Plan.Project(rows, assign(scan.outputs(), Lists.transform(scan.outputs(), column -> values.getOrDefault(column, column).ref())));
        });
    }

    /**
     * All rows that the writes leave, as writes to an empty table. The writes are evaluated once, since they may break ties.
     */
    static Plan applied(Plan writes, Layout layout)
    {
        Plan stored = layout.stored(layout.columns());
        int width = layout.columns().size();
        Plan written = rename(writes, copiesOf(writes.outputs()));
        List<Column> columns = written.outputs().subList(0, width);
        Column copies = written.outputs().get(width);
        if (written.outputs().size() == width + 1) {
            Plan kept = new Plan.Project(stored, append(identities(layout.columns()), new Assignment(layout.copies(), bigint(1))));
            return unionAll(ImmutableList.of(written, kept));
        }

        Expression replaces = equal(layout.storedRow().ref(), written.outputs().getLast().ref());
        Plan both = new Plan.OuterJoin(Plan.OuterJoin.Side.BOTH, stored, written, ImmutableList.of(replaces));
        List<Expression> values = zip(layout.columns(), columns, (before, now) -> ifElse(isNull(copies.ref()), before.ref(), now.ref()));
        return new Plan.Project(both, append(assign(layout.columns(), values), new Assignment(layout.copies(), coalesce(copies.ref(), bigint(1)))));
    }
}
