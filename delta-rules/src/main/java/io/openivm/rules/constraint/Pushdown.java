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
package io.openivm.rules.constraint;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.Inlining;
import io.openivm.rules.spi.Input;
import io.openivm.rules.stage.CompiledStage;
import io.openivm.rules.stage.FilteredWrites;
import io.openivm.rules.stage.Operators;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.assignEach;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.refs;

/**
 * Traces a condition {@code p} on the rows of a stage back to conditions {@code q} on its inputs, such that
 * <pre>
 * σ[not p](f(R)) = f(σ[not q](R))
 * </pre>
 * The stage's own rule then keeps the rows that fail {@code p}, and never reads what only the others come from.
 */
final class Pushdown
{
    /**
     * @param needed false on the far side of a join, where it only spares reading rows that would match nothing
     */
    private record Filter(Plan.Scan scan, Expression condition, boolean needed)
    {
        Expression over(Map<String, Column> fields)
        {
            return Expressions.substitute(condition, assignEach(scan.outputs(), column -> fields.get(scan.fields().get(column)).ref()));
        }
    }

    private Pushdown() {}

    /**
     * Empty if there are no such conditions.
     *
     * @param condition over the outputs of the stage's definition
     * @param columns that the result is to name the fields of an input by
     */
    static Optional<Map<Input, Expression>> of(CompiledStage stage, Expression condition, Function<Input, Map<String, Column>> columns)
    {
        Plan definition = stage.definition();
        // Between the fields and the operator a rule has only its own state, and the keys as they are
        Plan root = FilteredWrites.statefulOperator(stage).map(operator -> definition.withChildren(ImmutableList.of(operator))).orElse(definition);
        return push(root, condition, true).flatMap(filters -> byInput(definition, filters, columns));
    }

    // An input is filtered as a whole, so all of its scans must agree
    private static Optional<Map<Input, Expression>> byInput(Plan definition, List<Filter> filters, Function<Input, Map<String, Column>> columns)
    {
        Multiset<Input> scans = HashMultiset.create();
        countScans(definition, scans);
        Map<Input, Expression> conditions = new HashMap<>();
        for (Map.Entry<Input, Collection<Filter>> entry : Multimaps.index(filters, filter -> filter.scan().input()).asMap().entrySet()) {
            Map<String, Column> fields = columns.apply(entry.getKey());
            Set<Expression> distinct = entry.getValue().stream()
                    .map(filter -> filter.over(fields))
                    .collect(toImmutableSet());
            Optional<Expression> condition = Optional.of(distinct.iterator().next())
                    .filter(_ -> distinct.size() == 1 && entry.getValue().size() == scans.count(entry.getKey()))
                    .flatMap(new Conditions(fields.values())::unfailing);
            if (condition.isEmpty() && entry.getValue().stream().anyMatch(Filter::needed)) {
                return Optional.empty();
            }
            condition.ifPresent(present -> conditions.put(entry.getKey(), present));
        }
        return Optional.of(conditions);
    }

    private static void countScans(Plan plan, Multiset<Input> scans)
    {
        if (plan instanceof Plan.Scan scan) {
            scans.add(scan.input());
        }
        plan.children().forEach(child -> countScans(child, scans));
    }

    private static Optional<List<Filter>> push(Plan plan, Expression condition, boolean needed)
    {
        if (!reads(condition, plan.outputs())) {
            return Optional.empty();
        }
        return switch (plan) {
            case Plan.Scan scan when !(scan.input() instanceof Input.External) -> Optional.of(ImmutableList.of(new Filter(scan, condition, needed)));
            case Plan.Project project -> Inlining.of(ImmutableList.of(condition), project.assignments())
                    .map(List::getFirst)
                    .filter(inlined -> !Clock.isReadBy(inlined))
                    .flatMap(inlined -> push(project.input(), inlined, needed));
            case Plan.Filter _, Plan.Unnest _ -> push(plan.children().getFirst(), condition, needed);
            case Plan.UnionAll union -> union(union, condition, needed);
            case Plan.InnerJoin join -> IntStream.range(0, join.children().size()).boxed()
                    .flatMap(side -> join(join, side, condition, needed).stream())
                    .findFirst();
            case Plan.OuterJoin join when join.preserved() == Plan.OuterJoin.Side.LEFT -> join(join, 0, condition, needed);
            case Plan.MarkJoin join -> join(join, 0, condition, needed);
            case Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _ -> keyed((Plan.Unary) plan, condition, needed);
            case Plan.Scan _, Plan.Values _, Plan.OuterJoin _, Plan.Shared _ -> Optional.empty();
        };
    }

    private static Optional<List<Filter>> union(Plan.UnionAll union, Expression condition, boolean needed)
    {
        List<Optional<List<Filter>>> branches = union.children().stream()
                .map(branch -> push(branch, Expressions.substitute(condition, assign(union.outputs(), refs(branch.outputs()))), needed))
                .toList();
        return Optional.of(branches)
                .filter(all -> all.stream().allMatch(Optional::isPresent))
                .map(all -> all.stream().flatMap(branch -> branch.orElseThrow().stream()).collect(toImmutableList()));
    }

    private static Optional<List<Filter>> join(Plan join, int side, Expression condition, boolean needed)
    {
        Plan near = join.children().get(side);
        return push(near, condition, needed).map(filters -> concat(filters, IntStream.range(0, join.children().size())
                .filter(other -> other != side)
                .mapToObj(join.children()::get)
                .flatMap(far -> push(far, Expressions.substitute(condition, equalColumns(join.expressions(), near, far)), false).stream())
                .flatMap(List::stream)
                .toList()));
    }

    private static Map<String, Expression> equalColumns(List<Expression> conjuncts, Plan near, Plan far)
    {
        Map<Expression, Column> columns = Maps.uniqueIndex(concat(near.outputs(), far.outputs()), Column::ref);
        Map<String, Expression> counterparts = new HashMap<>();
        for (Equality equality : Equality.between(conjuncts, near, far)) {
            if (columns.get(equality.left()) instanceof Column left && columns.get(equality.right()) instanceof Column right
                    && left.type().equals(right.type()) && !left.type().hasLooseEquality()) {
                counterparts.putIfAbsent(left.name(), right.ref());
            }
        }
        return counterparts;
    }

    private static Optional<List<Filter>> keyed(Plan.Unary operator, Expression condition, boolean needed)
    {
        List<Column> keys = FilteredWrites.outputKeys(operator);
        // The keys of one group may differ, as instants in two zones do, but not so that a comparison could tell
        Expression beyondComparisons = Expressions.replace(condition, node -> Optional.of(Sql.TRUE).filter(_ -> comparesColumns(node)));
        if (keys.isEmpty() || !reads(condition, keys) || !reads(beyondComparisons, keys.stream().filter(key -> !key.type().hasLooseEquality()).toList())) {
            return Optional.empty();
        }
        return push(operator.input(), Expressions.substitute(condition, assign(keys, refs(Operators.keysOf(operator)))), needed);
    }

    private static boolean comparesColumns(Expression condition)
    {
        List<Expression> operands = Conditions.comparedBy(condition);
        return !operands.isEmpty() && operands.stream()
                .allMatch(operand -> Expressions.asColumn(operand).isPresent() || Expressions.references(operand).isEmpty());
    }

    private static boolean reads(Expression condition, List<Column> columns)
    {
        return namesOf(columns).containsAll(Expressions.references(condition));
    }
}
