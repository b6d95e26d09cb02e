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
package io.trino.plugin.openivm.refresh;

import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Stage;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.source.TableChange;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Chooses between the delta plan and a rebuild, from the size of the change and the view's own past timings.
 */
final class CostModel
{
    // Below this, timings are all fixed cost and noise
    private static final long SMALL_INPUT_ROWS = 50_000;
    // Until the delta plan has been timed: what a changed row costs, in rebuilt ones. An update is two changed rows
    private static final double COST_PER_CHANGED_ROW = 2.5;
    private static final double COST_PER_CHANGED_ROW_WITH_REREADS = 8;
    private static final long STATEMENT_MILLIS = 150;
    // A rebuild also rewrites every row for the views downstream, so it must win clearly
    private static final double MARGIN = 1.1;
    private static final long MARGIN_MILLIS = 200;
    private static final int REBUILDS_BEFORE_RETRY = 8;

    private CostModel() {}

    /**
     * @param rows the rows of all sources
     * @param changedRows the rows that they added and removed
     * @param changedShare the sum over the sources of changed rows divided by rows, since a small table may join to all of a large one
     * @param rereads whether a changed row makes the plan read the other rows of its key
     */
    record Workload(long rows, long changedRows, double changedShare, boolean rereads)
    {
        static Workload of(Collection<TableChange> sources, MaintenancePlan plan)
        {
            return new Workload(
                    sources.stream().mapToLong(TableChange::rows).sum(),
                    sources.stream().mapToLong(source -> source.diff().estimatedRows()).sum(),
                    sources.stream().mapToDouble(source -> source.diff().estimatedRows() / Math.max(source.rows(), 1.0)).sum(),
                    plan.stages().stream().anyMatch(Stage::rereadsKeys));
        }
    }

    static Decision choose(Timings timings, Workload workload, boolean mayRebuild)
    {
        long full = fullMillis(timings, workload);
        long incremental = incrementalMillis(timings, workload, full);
        Optional<Decision.Estimates> estimates = Optional.of(new Decision.Estimates(Duration.ofMillis(incremental), Duration.ofMillis(full)));
        String reason = "%s of %s source rows changed; estimated %s ms incrementally and %s ms in full".formatted(workload.changedRows(), workload.rows(), incremental, full);

        if (mayRebuild && incremental > full * MARGIN + MARGIN_MILLIS) {
            if (workload.rows() < SMALL_INPUT_ROWS) {
                reason += ", which is too little work to tell apart";
            }
            else if (timings.rebuildsForCost() >= REBUILDS_BEFORE_RETRY) {
                reason += "; measuring the delta plan again";
            }
            else {
                return new Decision(Decision.Method.FULL, ReasonCode.COST, reason, estimates);
            }
        }
        return new Decision(Decision.Method.INCREMENTAL, ReasonCode.SOURCES_CHANGED, reason, estimates);
    }

    private static long fullMillis(Timings timings, Workload workload)
    {
        return scale(timings.fullMillis(), (workload.rows() + 1.0) / (timings.fullRows() + 1.0));
    }

    private static long incrementalMillis(Timings timings, Workload workload, long fullMillis)
    {
        long assumed = scale(fullMillis, workload.changedShare() * (workload.rereads() ? COST_PER_CHANGED_ROW_WITH_REREADS : COST_PER_CHANGED_ROW));
        List<Long> measured = timings.incremental().stream()
                .map(sample -> fromSample(sample, workload.changedShare(), assumed))
                .toList();
        // One slow run may be a cold or busy server, so it takes two to outweigh the assumption
        return Stream.concat(measured.stream(), measured.size() < Timings.SAMPLES ? Stream.of(assumed) : Stream.empty())
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    private static long fromSample(Timings.Sample sample, double share, long assumed)
    {
        if (share >= sample.share()) {
            // What a small change took is mostly fixed, so it grows no faster than assumed
            return Math.min(scale(sample.millis(), share / sample.share()), sample.millis() + Math.round((assumed - STATEMENT_MILLIS) * (1 - sample.share() / share)));
        }
        return scale(sample.millis(), Math.sqrt(share / sample.share()));
    }

    private static long scale(long millis, double factor)
    {
        return STATEMENT_MILLIS + Math.round(Math.max(millis - STATEMENT_MILLIS, 0) * factor);
    }
}
