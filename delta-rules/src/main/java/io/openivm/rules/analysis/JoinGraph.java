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
package io.openivm.rules.analysis;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static java.util.Objects.requireNonNull;

/**
 * The inputs of an inner join, by position, and the conjuncts that connect them.
 */
public final class JoinGraph
{
    private final Plan.InnerJoin join;
    private final Map<String, Integer> owners = new HashMap<>();

    public JoinGraph(Plan.InnerJoin join)
    {
        this.join = requireNonNull(join, "join is null");
        for (int input = 0; input < join.children().size(); input++) {
            for (Column column : join.children().get(input).outputs()) {
                owners.put(column.name(), input);
            }
        }
    }

    /**
     * Whether the conjunct is a key of some inner join in the plan, which would be a cross join without it.
     */
    public static boolean isKeyWithin(Plan plan, Expression conjunct)
    {
        Set<String> read = Expressions.references(conjunct);
        return nodesOf(plan).stream().anyMatch(node -> node instanceof Plan.InnerJoin join
                && namesOf(join.outputs()).containsAll(read)
                && new JoinGraph(join).isKey(conjunct));
    }

    public Set<Integer> inputsOf(Expression expression)
    {
        return Expressions.references(expression).stream().map(owners::get).collect(toImmutableSet());
    }

    /**
     * Whether the conjunct equates something of one input with something of another, so that it is a hash key.
     */
    public boolean isKey(Expression conjunct)
    {
        return inputsOf(conjunct).size() == 2 && Equality.of(conjunct)
                .filter(equality -> inputsOf(equality.left()).size() == 1 && inputsOf(equality.right()).size() == 1)
                .isPresent();
    }

    /**
     * The conjuncts that need the input and nothing beyond the other inputs.
     */
    public List<Expression> conjunctsAdding(int input, Collection<Integer> joined)
    {
        return join.conjuncts().stream()
                .filter(conjunct -> inputsOf(conjunct).contains(input))
                .filter(conjunct -> inputsOf(conjunct).stream().allMatch(other -> other == input || joined.contains(other)))
                .collect(toImmutableList());
    }

    /**
     * At most that many inputs that keys connect to the first, nearest first.
     */
    public List<Integer> component(int first, int limit)
    {
        List<Integer> found = Lists.newArrayList(first);
        for (int next = 0; next < found.size(); next++) {
            for (int input = 0; input < join.children().size() && found.size() < limit; input++) {
                if (!found.contains(input) && conjunctsAdding(input, ImmutableSet.of(found.get(next))).stream().anyMatch(this::isKey)) {
                    found.add(input);
                }
            }
        }
        return found;
    }
}
