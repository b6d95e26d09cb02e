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
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.namesOf;

/**
 * Orders a join from a small start: each step takes the connected input that multiplies the rows least.
 * Trino cannot do this itself, because it plans as if the large side of each join were read whole.
 */
final class JoinOrder
{
    private JoinOrder() {}

    /**
     * @param preferred inputs to take as soon as they are connected
     */
    static List<Integer> from(int first, Collection<Integer> inputs, Set<Integer> preferred, Plan.InnerJoin join, Estimates estimates)
    {
        JoinGraph graph = new JoinGraph(join);
        List<Integer> order = Lists.newArrayList(first);
        Set<Integer> remaining = new TreeSet<>(inputs);
        remaining.remove(first);
        while (!remaining.isEmpty()) {
            Function<Integer, List<Expression>> keys = input -> graph.conjunctsAdding(input, order).stream().filter(graph::isKey).collect(toImmutableList());
            Integer next = Collections.min(remaining, Comparator.<Integer, Boolean>comparing(input -> keys.apply(input).isEmpty())
                    .thenComparing(input -> !preferred.contains(input))
                    .thenComparingDouble(input -> {
                        Plan plan = join.children().get(input);
                        return estimates.fanOut(plan, Sets.intersection(Expressions.references(keys.apply(input)), namesOf(plan.outputs())));
                    }));
            order.add(next);
            remaining.remove(next);
        }
        return order;
    }

    static List<Integer> allInputs(Plan.InnerJoin join)
    {
        return IntStream.range(0, join.children().size()).boxed().collect(toImmutableList());
    }
}
