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
package io.openivm.rules.normalize;

import io.openivm.rules.analysis.Equality;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.WindowSpecification;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Sql.sortItems;

/**
 * Transforms a filter that bounds a rank over a window of just that rank into a top-N, which stores only the rows that pass.
 */
final class RankFilters
{
    private RankFilters() {}

    static Optional<Plan> asTopN(Plan.Window window, List<Expression> conjuncts)
    {
        if (window.functions().size() != 1
                || !(window.functions().getFirst().expression() instanceof FunctionCall call)
                || !(call.getWindow().orElseThrow() instanceof WindowSpecification specification)
                || specification.getFrame().isPresent()) {
            return Optional.empty();
        }
        Column rank = window.functions().getFirst().column();
        List<SortItem> order = sortItems(specification.getOrderBy());
        OptionalLong count = conjuncts.stream().flatMapToLong(conjunct -> upperBound(conjunct, rank).stream()).min();
        return Stream.of(Plan.TopN.Ranking.values())
                .filter(ranking -> ranking.name().equalsIgnoreCase(call.getName().toString()) && count.orElse(0) > 0)
                .findFirst()
                .map(ranking -> new Plan.TopN(window.input(), window.partition(), order, ranking, count.orElseThrow(), rank));
    }

    /**
     * The conjuncts that some row of the top-N could fail.
     */
    static List<Expression> withoutImplied(Plan.TopN topN, List<Expression> conjuncts)
    {
        return conjuncts.stream()
                .filter(conjunct -> upperBound(conjunct, topN.rank()).orElse(0) != topN.count() || (Equality.of(conjunct).isPresent() && topN.count() != 1))
                .collect(toImmutableList());
    }

    private static OptionalLong upperBound(Expression conjunct, Column rank)
    {
        if (!(conjunct instanceof Predicated predicated && predicated.getPredicate() instanceof ComparisonPredicate comparison)) {
            return OptionalLong.empty();
        }
        if (predicated.getValue().equals(rank.ref()) && comparison.getRight() instanceof LongLiteral bound) {
            return switch (comparison.getOperator()) {
                case EQUAL, LESS_THAN_OR_EQUAL -> OptionalLong.of(bound.getParsedValue());
                case LESS_THAN -> OptionalLong.of(Math.max(bound.getParsedValue(), 0) - 1);
                case NOT_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL -> OptionalLong.empty();
            };
        }
        if (comparison.getRight().equals(rank.ref()) && predicated.getValue() instanceof LongLiteral bound) {
            return switch (comparison.getOperator()) {
                case EQUAL, GREATER_THAN_OR_EQUAL -> OptionalLong.of(bound.getParsedValue());
                case GREATER_THAN -> OptionalLong.of(Math.max(bound.getParsedValue(), 0) - 1);
                case NOT_EQUAL, LESS_THAN, LESS_THAN_OR_EQUAL -> OptionalLong.empty();
            };
        }
        return OptionalLong.empty();
    }
}
