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
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.derive.SingleMatchRule;
import io.openivm.rules.spi.Input;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;

import java.util.List;
import java.util.Optional;

import static java.util.Locale.ENGLISH;

/**
 * The kinds of operator, and what they and their delta rules are called in plans that people read.
 */
public final class Operators
{
    private Operators() {}

    public static boolean isStateful(Plan plan)
    {
        return plan instanceof Plan.Aggregate || plan instanceof Plan.Window || plan instanceof Plan.TopN || plan instanceof Plan.MatchRecognize;
    }

    /**
     * Whether it is some rows and columns of a relation that has no snapshots.
     */
    public static boolean isExternal(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> scan.input() instanceof Input.External;
            case Plan.Project _, Plan.Filter _ -> isExternal(plan.children().getFirst());
            default -> false;
        };
    }

    /**
     * The columns of a stateful operator's input whose groups it treats each alone.
     */
    public static List<Column> keysOf(Plan operator)
    {
        return switch (operator) {
            case Plan.Aggregate aggregate -> aggregate.keys();
            case Plan.Window window -> window.partition();
            case Plan.TopN topN -> topN.partition();
            case Plan.MatchRecognize match -> match.partition();
            default -> ImmutableList.of();
        };
    }

    public static String name(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan _ -> "scan";
            case Plan.Values _ -> "values";
            case Plan.Project _ -> "project";
            case Plan.Filter _ -> "filter";
            case Plan.InnerJoin _ -> "inner join";
            case Plan.OuterJoin join -> join.preserved().name().toLowerCase(ENGLISH).replace("both", "full") + " join";
            case Plan.MarkJoin _ -> "semi join";
            case Plan.Unnest _ -> "unnest";
            case Plan.UnionAll _ -> "union all";
            case Plan.Aggregate aggregate -> aggregate.aggregates().isEmpty() ? "distinct" : "aggregate";
            case Plan.Window _ -> "window";
            case Plan.TopN _ -> "top n";
            case Plan.MatchRecognize _ -> "match recognize";
            case Plan.Shared shared -> shared.name();
        };
    }

    static Optional<String> deltaRule(Plan plan)
    {
        return switch (plan) {
            case Plan.Filter filter when Clock.isReadBy(filter.predicate()) -> Optional.of("moving filter");
            case Plan.Project _, Plan.Filter _, Plan.Unnest _, Plan.UnionAll _ -> Optional.of("linear");
            case Plan.InnerJoin _ -> Optional.of("one term for each changed input");
            case Plan.OuterJoin _, Plan.MarkJoin _ -> Optional.of(SingleMatchRule.appliesTo(plan) ? "single matches" : "matches before and after");
            case Plan.Scan _, Plan.Values _, Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> Optional.empty();
        };
    }
}
