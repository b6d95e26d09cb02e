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
package io.openivm.rules.bind;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.trino.sql.tree.AutoGroupBy;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.GroupBy;
import io.trino.sql.tree.GroupingElement;
import io.trino.sql.tree.GroupingSets;
import io.trino.sql.tree.LongLiteral;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * A resolved {@code GROUP BY}.
 *
 * @param keys each expression once
 * @param sets the positions of the keys of each grouping set; a plain {@code GROUP BY} has one set
 */
record Grouping(List<Expression> keys, List<Set<Integer>> sets)
{
    /**
     * @param selected the resolved select list, for ordinals and {@code AUTO}
     */
    static Grouping of(Optional<GroupBy> groupBy, List<Expression> selected, NameResolver resolver, RelationBinder binder)
    {
        List<Expression> keys = new ArrayList<>();
        List<List<Set<Integer>>> factors = new ArrayList<>();
        for (GroupingElement element : groupBy.map(GroupBy::getGroupingElements).orElse(ImmutableList.of())) {
            if (element instanceof GroupingSets sets) {
                factors.add(expand(sets.getType(), sets.getSets().stream().map(set -> positions(resolver.resolve(set), keys)).collect(toImmutableList())));
                continue;
            }
            Stream<Expression> expressions = element instanceof AutoGroupBy
                    ? selected.stream().filter(value -> !callsAggregate(value, binder))
                    : element.getExpressions().stream().map(key -> keyOf(key, selected, resolver));
            factors.add(ImmutableList.of(positions(expressions.collect(toImmutableList()), keys)));
        }
        List<Set<Integer>> sets = Lists.cartesianProduct(factors).stream().map(Grouping::union).collect(toImmutableList());
        return new Grouping(ImmutableList.copyOf(keys), groupBy.map(GroupBy::isDistinct).orElse(false) ? ImmutableSet.copyOf(sets).asList() : sets);
    }

    /**
     * Also as a window function.
     */
    private static boolean callsAggregate(Expression value, RelationBinder binder)
    {
        return !Syntax.find(ImmutableList.of(value), node -> node instanceof FunctionCall function && binder.isAggregate(function)).isEmpty();
    }

    private static Expression keyOf(Expression written, List<Expression> selected, NameResolver resolver)
    {
        return written instanceof LongLiteral ordinal ? Syntax.atOrdinal(selected, ordinal) : resolver.resolve(written);
    }

    private static List<Set<Integer>> expand(GroupingSets.Type type, List<Set<Integer>> parts)
    {
        return switch (type) {
            case EXPLICIT -> parts;
            case ROLLUP -> IntStream.rangeClosed(0, parts.size()).mapToObj(length -> union(parts.subList(0, length))).collect(toImmutableList());
            case CUBE -> Sets.powerSet(ImmutableSet.copyOf(parts)).stream().map(Grouping::union).collect(toImmutableList());
        };
    }

    private static Set<Integer> union(Collection<Set<Integer>> parts)
    {
        return parts.stream().flatMap(Set::stream).collect(toImmutableSet());
    }

    private static Set<Integer> positions(List<Expression> expressions, List<Expression> keys)
    {
        ImmutableSet.Builder<Integer> positions = ImmutableSet.builder();
        for (Expression expression : expressions) {
            Optional<Integer> position = Syntax.indexOf(keys, expression);
            positions.add(position.orElse(keys.size()));
            if (position.isEmpty()) {
                keys.add(expression);
            }
        }
        return positions.build();
    }

    /**
     * The value of {@code grouping()} in a set: a bit for each column, which is one if the set lacks it.
     */
    long bits(List<Expression> columns, Set<Integer> set)
    {
        long bits = 0;
        for (Expression column : columns) {
            bits = bits * 2 + (set.contains(keys.indexOf(column)) ? 0 : 1);
        }
        return bits;
    }
}
