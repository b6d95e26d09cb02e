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
package io.openivm.rules.derive;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.namesOf;
import static java.util.Comparator.comparing;

/**
 * Orders a join from a small start: each step takes the connected input that multiplies the rows least.
 * Trino cannot do this itself, because it plans as if the large side of each join were read whole.
 */
final class JoinOrder
{
    private static final double MANY_ROWS_PER_KEY = 50;
    private static final double CLEARLY_WIDER = 4;

    private JoinOrder() {}

    /**
     * The changed input to start from. Only its term is free to join the selective inputs first, so it is the one whose change reaches most
     * rows: the largest, unless a smaller input has changed in a clearly greater share.
     */
    static int start(Set<Integer> changed, Plan.InnerJoin join, Estimates estimates)
    {
        ToDoubleFunction<Integer> rows = input -> estimates.changedRows(join.children().get(input));
        ToDoubleFunction<Integer> share = input -> rows.applyAsDouble(input) / Math.max(1, estimates.rows(join.children().get(input)));
        int largest = Collections.max(changed, Comparator.comparingDouble(rows));
        int widest = Collections.max(changed, Comparator.comparingDouble(share));
        return share.applyAsDouble(widest) > CLEARLY_WIDER * share.applyAsDouble(largest) ? widest : largest;
    }

    /**
     * @param preferred inputs to take as soon as they are connected, unless many of their rows would meet many others
     */
    static List<Integer> from(int first, Collection<Integer> inputs, Set<Integer> preferred, Plan.InnerJoin join, Estimates estimates)
    {
        return greedy(first, inputs, join, Comparator.comparing(Candidate::isUnconnected)
                .thenComparing(candidate -> !preferred.contains(candidate.input()) || isManyToMany(candidate.keys(), join, estimates))
                .thenComparingDouble(candidate -> {
                    Plan plan = join.children().get(candidate.input());
                    return estimates.fanOut(plan, Sets.intersection(Expressions.references(candidate.keys()), namesOf(plan.outputs())));
                }));
    }

    private static boolean isManyToMany(List<Expression> keys, Plan.InnerJoin join, Estimates estimates)
    {
        Set<String> read = Expressions.references(keys);
        return !keys.isEmpty() && join.children().stream().allMatch(input -> {
            List<Column> columns = input.outputs().stream().filter(column -> read.contains(column.name())).toList();
            return columns.isEmpty() || estimates.rowsPerKey(input, columns).filter(rows -> rows > MANY_ROWS_PER_KEY).isPresent();
        });
    }

    /**
     * The written order, but with the inputs whose keys may fail as late as they can be.
     */
    static List<Integer> withFallibleKeysLast(Plan.InnerJoin join)
    {
        return greedy(0, allInputs(join), join, Comparator.<Candidate, Boolean>comparing(candidate -> candidate.keys().stream().allMatch(Fallibility::mayFail))
                .thenComparing(Candidate::isUnconnected));
    }

    /**
     * @param keys those that connect the input to the ones taken so far
     */
    private record Candidate(int input, List<Expression> keys)
    {
        boolean isUnconnected()
        {
            return keys.isEmpty();
        }
    }

    private static List<Integer> greedy(int first, Collection<Integer> inputs, Plan.InnerJoin join, Comparator<Candidate> best)
    {
        JoinGraph graph = new JoinGraph(join);
        List<Integer> order = Lists.newArrayList(first);
        while (order.size() < inputs.size()) {
            order.add(inputs.stream()
                    .filter(input -> !order.contains(input))
                    .sorted()
                    .map(input -> new Candidate(input, graph.conjunctsAdding(input, order).stream().filter(graph::isKey).collect(toImmutableList())))
                    .min(best)
                    .orElseThrow()
                    .input());
        }
        return order;
    }

    static List<Integer> allInputs(Plan.InnerJoin join)
    {
        return IntStream.range(0, join.children().size()).boxed().collect(toImmutableList());
    }
}
