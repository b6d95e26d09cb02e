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
package io.trino.plugin.openivm.cost;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageEstimate;
import io.trino.sql.tree.Query;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * Chooses for one stage between applying its delta and computing all its rows.
 */
public final class CostModel
{
    // Below this, timings are all fixed cost and noise
    public static final long SMALL_INPUT_ROWS = 50_000;

    // Computing all rows tends to pass more of them on, so it must win clearly
    private static final double MARGIN = 1.2;
    private static final double MARGIN_MILLIS = 250;
    // A comparison holds the rows in memory, which a rebuild does not
    private static final long MAX_COMPARED_ROWS = 200_000;
    private static final double MAX_COMPARISON_OVERHEAD = 1.15;
    private static final double MAX_SURVEY_SHARE = 0.2;
    private static final double SMALL_SHARE = 0.1;
    private static final int SKIPS_BEFORE_RETRY = 8;

    /**
     * Runs a survey, or declines to.
     */
    public interface Surveyor
    {
        Surveyor NONE = (_, _) -> Optional.empty();

        Optional<List<Long>> run(Stage stage, Query survey);
    }

    private final Stage stage;
    private final Inputs inputs;
    private final StageTimings timings;
    private final boolean readsRebuiltView;

    /**
     * @param readsRebuiltView whether an input is a view whose rows were all written anew, of which few may differ
     */
    public CostModel(Stage stage, Inputs inputs, StageTimings timings, boolean readsRebuiltView)
    {
        this.stage = requireNonNull(stage, "stage is null");
        this.inputs = requireNonNull(inputs, "inputs is null");
        this.timings = requireNonNull(timings, "timings is null");
        this.readsRebuiltView = readsRebuiltView;
    }

    /**
     * The delta, with what it is expected to cost.
     */
    public StageChoice delta()
    {
        return new StageChoice(Method.DELTA, stage.estimate(inputs, ImmutableMap.of()).map(this::costs));
    }

    /**
     * Metadata may overstate a change, so a delta is not given up before the change has been measured, where that could save it.
     */
    public StageChoice choose(Surveyor surveyor)
    {
        Optional<StageEstimate> byMetadata = stage.estimate(inputs, ImmutableMap.of());
        if (byMetadata.isEmpty()) {
            return StageChoice.of(Method.DELTA);
        }
        StageEstimate work = byMetadata.get();
        if (!prefersDelta(work)) {
            double wholeWork = workOf(Method.REBUILD, work);
            work = stage.survey(inputs)
                    .filter(survey -> readsRebuiltView || survey.work() <= MAX_SURVEY_SHARE * wholeWork)
                    .filter(survey -> prefersDelta(stage.estimate(inputs, survey.bestCase()).orElseThrow()))
                    .flatMap(survey -> surveyor.run(stage, survey.query()).map(survey.reader()))
                    .flatMap(sizes -> stage.estimate(inputs, sizes))
                    .orElse(work);
        }
        return new StageChoice(prefersDelta(work) ? Method.DELTA : wholeMethod(work), Optional.of(costs(work)));
    }

    /**
     * For a stage that has no delta.
     */
    public StageChoice whole()
    {
        Method cheaper = stage.estimate(inputs, ImmutableMap.of()).map(this::wholeMethod).orElse(Method.RECOMPUTE);
        return StageChoice.of(stage.stored().isView() ? Method.REBUILD : cheaper);
    }

    static double workOf(Method method, StageEstimate work)
    {
        return switch (method) {
            case DELTA -> work.delta() + work.writeChanges();
            case RECOMPUTE -> work.query() + work.comparison() + work.writeChanges();
            case REBUILD -> work.query() + work.writeAll();
            case SURVEY, STREAM, CONVERT, RESTORE -> throw new IllegalArgumentException("Not chosen by cost: " + method);
        };
    }

    private boolean prefersDelta(StageEstimate work)
    {
        double deltaWork = workOf(Method.DELTA, work);
        if (work.inputRows() < SMALL_INPUT_ROWS) {
            return true;
        }
        boolean retries = timings.skippedDeltas() >= SKIPS_BEFORE_RETRY;
        if (timings.isLikelyToFail(deltaWork) && !retries) {
            return false;
        }
        // A rebuild would pass all rows on in turn, to every view above
        if (readsRebuiltView && work.changedShare() <= SMALL_SHARE) {
            return true;
        }
        // One slow measurement must not keep the delta from ever being measured again
        double measured = timings.deltaMillis(deltaWork, work.reachedRows());
        double delta = retries ? Math.min(measured, timings.assumedDeltaMillis(deltaWork)) : measured;
        return delta <= MARGIN * timings.wholeMillis(workOf(wholeMethod(work), work) + workOfReaders(work)) + MARGIN_MILLIS;
    }

    // The next stage compares the versions of a rebuilt one twice, to measure the change and to apply it
    private double workOfReaders(StageEstimate work)
    {
        if (stage.stored().isView() || wholeMethod(work) != Method.REBUILD) {
            return 0;
        }
        return 2 * work.comparison() * Math.max(0, 1 - (double) work.changedRows() / work.rows());
    }

    // The readers of a stage would have to compare its versions otherwise. A view may have none.
    private Method wholeMethod(StageEstimate work)
    {
        boolean isCheap = timings.wholeMillis(workOf(Method.RECOMPUTE, work)) <= MAX_COMPARISON_OVERHEAD * timings.wholeMillis(workOf(Method.REBUILD, work));
        boolean sparesReaders = !stage.stored().isView() && work.changedRows() < work.rows();
        return work.rows() <= MAX_COMPARED_ROWS && (isCheap || sparesReaders) ? Method.RECOMPUTE : Method.REBUILD;
    }

    private StageChoice.Costs costs(StageEstimate work)
    {
        return new StageChoice.Costs(
                Duration.ofMillis(Math.round(timings.deltaMillis(workOf(Method.DELTA, work), work.reachedRows()))),
                Duration.ofMillis(Math.round(timings.wholeMillis(workOf(wholeMethod(work), work)))),
                work);
    }
}
