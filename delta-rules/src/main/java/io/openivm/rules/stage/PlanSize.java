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

import io.openivm.rules.analysis.Clock;
import io.openivm.rules.derive.OuterJoinRule;
import io.openivm.rules.tree.Plan;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * How many scans a stateless plan takes to read, and its delta when every input has changed. A scan costs Trino
 * up to two plan fragments, of which a query may have 150; the exchanges of the outer join rule count as scans too.
 */
public record PlanSize(long scans, long deltaScans)
{
    public static final long MAX_STATEMENT_SCANS = 60;

    private static final long MATCHES_OVERHEAD = 4;

    public static PlanSize of(Plan plan)
    {
        if (plan instanceof Plan.OuterJoin join && join.preserved() == Plan.OuterJoin.Side.BOTH) {
            return new PlanSize(of(join.left()).scans() + of(join.right()).scans(), of(OuterJoinRule.asUnion(join)).deltaScans());
        }
        List<PlanSize> children = plan.children().stream().map(PlanSize::of).collect(toImmutableList());
        long scans = children.stream().mapToLong(PlanSize::scans).sum();
        long deltaScans = children.stream().mapToLong(PlanSize::deltaScans).sum();
        return switch (plan) {
            case Plan.Scan _ -> new PlanSize(1, 1);
            case Plan.InnerJoin _ -> new PlanSize(scans, deltaScans + scans * (children.size() + 1) / 2);
            case Plan.OuterJoin _, Plan.MarkJoin _ -> new PlanSize(scans, deltaScans + children.getLast().deltaScans() + scans + MATCHES_OVERHEAD);
            case Plan.Filter filter when Clock.isReadBy(filter.predicate()) -> new PlanSize(scans, deltaScans + 2 * scans);
            default -> new PlanSize(scans, deltaScans);
        };
    }

    /**
     * The scans of a query, where Trino repeats a {@code WITH} query at each use.
     */
    static long expandedScans(Plan plan)
    {
        Map<Plan, Long> counts = new IdentityHashMap<>();
        return expandedScans(plan, counts);
    }

    private static long expandedScans(Plan plan, Map<Plan, Long> counts)
    {
        if (!counts.containsKey(plan)) {
            long count = plan instanceof Plan.Scan ? 1 : plan.children().stream().mapToLong(child -> expandedScans(child, counts)).sum();
            counts.put(plan, Math.min(count, Integer.MAX_VALUE));
        }
        return counts.get(plan);
    }
}
