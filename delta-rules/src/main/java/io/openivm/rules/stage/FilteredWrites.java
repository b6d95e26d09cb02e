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
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.derive.Delta;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Leaves;
import io.openivm.rules.derive.Probe;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.mapChildren;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.unionAll;
import static java.util.Objects.requireNonNull;

/**
 * The writes that keep only those rows of a stage that satisfy a condition, whichever columns that reads.
 * They take nothing from the other stored rows, which the inputs must leave out of the stage's own table.
 */
public final class FilteredWrites
{
    private final CompiledStage stage;
    private final Layout layout;
    private final Expression condition;
    private final Inputs inputs;
    private final Derivation derivation;

    /**
     * @param condition over the outputs of the stage's definition
     */
    public FilteredWrites(CompiledStage stage, Expression condition, Inputs inputs)
    {
        this.stage = requireNonNull(stage, "stage is null");
        this.layout = stage.layout();
        this.condition = requireNonNull(condition, "condition is null");
        this.inputs = requireNonNull(inputs, "inputs is null");
        this.derivation = new Derivation(inputs, new Leaves.Tables(inputs));
    }

    /**
     * The operator of a stage that has state, which its definition may have wrapped in others.
     */
    public static Optional<Plan.Unary> statefulOperator(CompiledStage stage)
    {
        List<Plan.Unary> stateful = nodesOf(stage.definition()).stream().filter(Operators::isStateful).map(Plan.Unary.class::cast).toList();
        // Under an aggregation there is at most a DISTINCT that has no state
        return stateful.stream().filter(Plan.Aggregate.class::isInstance).findFirst().or(() -> stateful.reversed().stream().findFirst());
    }

    /**
     * The outputs that carry the values of {@link Operators#keysOf}.
     */
    public static List<Column> outputKeys(Plan operator)
    {
        List<Column> keys = Operators.keysOf(operator);
        return operator instanceof Plan.MatchRecognize ? operator.outputs().subList(0, keys.size()) : keys;
    }

    public StageStatement recompute()
    {
        return statement(difference(derivation.versions().whole(stage.definition(), Version.CURRENT), layout.stored(layout.columns())), ImmutableMap.of());
    }

    /**
     * Empty if no input changed.
     *
     * @param streams as for {@link Stage#streamedUpdate}
     */
    public Optional<StageStatement> update(boolean streams)
    {
        Optional<Plan.Unary> stateful = statefulOperator(stage);
        if (stateful.isPresent()) {
            return derivation.delta(stateful.orElseThrow().input()).map(delta -> recomputeKeys(stateful.orElseThrow(), delta));
        }
        Plan operator = new Plan.Filter(stage.rule().definition(), Expressions.substitute(condition, layout.values()));
        BagRule rule = new BagRule(operator);
        return streams
                ? rule.streamedWrites(derivation, layout).map(writes -> statement(writes, UpdateSessions.streamingPropertiesFor(operator, derivation)))
                : rule.limitedWrites(derivation, layout).map(writes -> statement(writes, UpdateSessions.propertiesFor(operator, derivation)));
    }

    // A row may be missing from the table because it failed the condition, so no rule can go on from what is stored
    private StageStatement recomputeKeys(Plan.Unary operator, Delta delta)
    {
        List<Column> keys = Operators.keysOf(operator);
        List<Column> storedKeys = outputKeys(operator);
        if (keys.isEmpty() || !layout.columns().containsAll(storedKeys)) {
            return recompute();
        }
        Plan affected = RecomputeRule.affectedKeys(delta.cancelled().plan(), keys, ImmutableList.of());
        Probe replaced = derivation.lookups().inGroups(layout.stored(layout.columns()), Version.PREVIOUS, storedKeys, affected, affected.outputs(), Sql.TRUE);
        Plan rows = replace(stage.definition(), operator, operator.withInput(inGroups(operator.input(), keys, affected)));
        return statement(difference(rows, replaced.join(affected)), UpdateSessions.propertiesFor(operator, derivation));
    }

    // No lookup prunes through a DISTINCT, so it goes below
    private Plan inGroups(Plan input, List<Column> keys, Plan groups)
    {
        if (nodesOf(input).stream().anyMatch(Operators::isStateful)) {
            return mapChildren(input, child -> inGroups(child, keys, groups));
        }
        return select(derivation.lookups().inGroups(input, Version.CURRENT, keys, groups, groups.outputs(), Sql.TRUE).join(groups), input.outputs());
    }

    private static Plan replace(Plan plan, Plan node, Plan replacement)
    {
        return plan.equals(node) ? replacement : mapChildren(plan, child -> replace(child, node, replacement));
    }

    private Plan difference(Plan rows, Plan stored)
    {
        Plan added = extend(new Plan.Filter(rows, condition), new Assignment(layout.storedRow(), Sql.nullOf(SqlType.BIGINT)));
        return RowDiff.of(unionAll(ImmutableList.of(added, select(stored, added.outputs()))), layout);
    }

    private StageStatement statement(Plan writes, Map<String, String> sessionProperties)
    {
        List<String> columns = concat(layout.fieldNames(), ImmutableList.of(Inputs.COPIES, Inputs.STORED_ROW)).subList(0, writes.outputs().size());
        Plan timed = Clock.at(writes, () -> inputs.clock(Version.CURRENT));
        return new StageStatement(PlanPrinter.print(timed, columns, inputs::read), columns, sessionProperties);
    }
}
