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

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.tree.Plan;

import java.util.LongSummaryStatistics;
import java.util.Map;

import static io.openivm.rules.tree.Plans.nodesOf;

/**
 * The session in which the engine runs a delta as it was derived.
 */
final class UpdateSessions
{
    // Above this, the rows of a hash table are no longer copied to every worker
    private static final long MAX_BROADCAST_ROWS = 2_000_000;

    private UpdateSessions() {}

    static Map<String, String> propertiesFor(Plan operator, Derivation derivation)
    {
        return properties(operator, derivation.estimates().changedRows(operator));
    }

    /**
     * For streamed writes, whose hash tables hold every input but the largest.
     */
    static Map<String, String> streamingPropertiesFor(Plan operator, Derivation derivation)
    {
        LongSummaryStatistics rows = nodesOf(operator).stream().filter(Plan.Scan.class::isInstance).mapToLong(derivation.estimates()::rows).summaryStatistics();
        return properties(operator, rows.getSum() - rows.getMax());
    }

    private static Map<String, String> properties(Plan operator, long hashedRows)
    {
        return ImmutableMap.of(
                "join_reordering_strategy", "NONE",
                "join_distribution_type", hashedRows <= MAX_BROADCAST_ROWS ? "BROADCAST" : "PARTITIONED",
                "push_aggregation_through_outer_join", "false",
                "enable_dynamic_row_filtering", "false",
                // Trino holds no scan back for a dynamic filter that another branch of a union uses in the join's own task
                "use_table_scan_node_partitioning", String.valueOf(nodesOf(operator).stream().noneMatch(Plan.UnionAll.class::isInstance)),
                "collect_plan_statistics_for_all_queries", "false",
                "statistics_precalculation_for_pushdown_enabled", "false");
    }
}
