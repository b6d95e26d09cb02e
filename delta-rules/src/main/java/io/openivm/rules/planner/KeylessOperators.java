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
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.aggregate.RunningAggregates;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.FunctionCall;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.openivm.rules.tree.Plans.nodesOf;

final class KeylessOperators
{
    private KeylessOperators() {}

    /**
     * The first operator that is recomputed over its whole input, for want of a key.
     */
    static Optional<String> first(Plan plan, boolean usesSketches)
    {
        Function<Plan.Aggregate, Optional<RunningAggregates>> running = usesSketches ? RunningAggregates::withSketches : RunningAggregates::of;
        Predicate<Plan.Aggregate> isRecomputed = aggregate -> running.apply(aggregate).isEmpty();
        return nodesOf(plan).stream()
                .flatMap(node -> switch (node) {
                    case Plan.Window window when window.partition().isEmpty() -> {
                        yield Stream.of("A window function without PARTITION BY, or an OFFSET without LIMIT,");
                    }
                    case Plan.MatchRecognize match when match.partition().isEmpty() -> Stream.of("A row pattern without PARTITION BY");
                    case Plan.Aggregate aggregate when aggregate.keys().isEmpty() && isRecomputed.test(aggregate) -> aggregate.aggregates().stream()
                            .filter(function -> isRecomputed.test(new Plan.Aggregate(aggregate.input(), aggregate.keys(), ImmutableList.of(function))))
                            .map(function -> "The aggregate %s without GROUP BY".formatted(((FunctionCall) function.expression()).getName()));
                    default -> Stream.<String>empty();
                })
                .findFirst();
    }
}
