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
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.Set;

import static io.openivm.rules.tree.Plans.nodesOf;

/**
 * Whether a plan can have several right answers, beyond the rounding of floating sums.
 */
public final class Ambiguity
{
    private static final Set<String> ORDER_FREE_AGGREGATES = ImmutableSet.of(
            "$ivm_value_counts",
            "avg",
            "bitwise_and_agg",
            "bitwise_or_agg",
            "bitwise_xor_agg",
            "bool_and",
            "bool_or",
            "checksum",
            "corr",
            "count",
            "count_if",
            "covar_pop",
            "covar_samp",
            "every",
            "geometric_mean",
            "histogram",
            "kurtosis",
            "max",
            "min",
            "regr_intercept",
            "regr_slope",
            "skewness",
            "stddev",
            "stddev_pop",
            "stddev_samp",
            "sum",
            "var_pop",
            "var_samp",
            "variance");
    private static final Set<String> PEER_RANKINGS = ImmutableSet.of("cume_dist", "dense_rank", "percent_rank", "rank");

    private Ambiguity() {}

    public static boolean isPossibleIn(Plan plan)
    {
        return nodesOf(plan).stream().anyMatch(node -> switch (node) {
            case Plan.Aggregate aggregate -> !aggregate.expressions().stream().allMatch(function -> function instanceof FunctionCall call && isOrderFree(call));
            case Plan.Window window -> !window.expressions().stream().allMatch(Ambiguity::treatsPeersAlike);
            case Plan.TopN topN -> topN.ranking() == Plan.TopN.Ranking.ROW_NUMBER;
            case Plan.MatchRecognize _ -> true;
            default -> false;
        });
    }

    /**
     * Whether the aggregate's result does not depend on the order of its rows.
     */
    public static boolean isOrderFree(FunctionCall call)
    {
        return ORDER_FREE_AGGREGATES.contains(call.getName().toString());
    }

    static boolean treatsPeersAlike(Expression function)
    {
        if (!(function instanceof FunctionCall call && call.getWindow().orElseThrow() instanceof WindowSpecification window)) {
            return false;
        }
        boolean countsRows = window.getFrame().filter(frame -> frame.getType() == WindowFrame.Type.ROWS).isPresent();
        return PEER_RANKINGS.contains(call.getName().toString()) || (isOrderFree(call) && !countsRows);
    }
}
