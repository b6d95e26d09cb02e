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

import com.google.common.collect.ImmutableList;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

import static java.lang.Math.max;
import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

/**
 * What a stage's earlier statements took, beside the work that was estimated for them. It turns work into time.
 *
 * @param whole the last statement that computed all rows
 * @param deltas the latest first, and at most one for changes of about the same size
 * @param failedWork the work of the smallest delta that has run out of resources since one of its size succeeded
 * @param skippedDeltas how many refreshes in a row have computed all rows by choice
 */
public record StageTimings(Optional<Sample> whole, List<Sample> deltas, OptionalDouble failedWork, int skippedDeltas)
{
    public static final StageTimings NONE = new StageTimings(Optional.empty(), ImmutableList.of(), OptionalDouble.empty(), 0);

    private static final double STATEMENT_MILLIS = 150;
    private static final double DELTA_STATEMENT_MILLIS = 250;
    private static final double ASSUMED_MILLIS_PER_WORK = 0.0007;
    // A measurement of less work than this counts for less than the assumption does
    private static final double TELLING_WORK = 1_000_000;
    // What a cold or busy server may add to any statement
    private static final double NOISE_MILLIS = 750;
    private static final double SIMILAR_WORK_RATIO = 2;
    private static final double SIMILAR_ROWS_RATIO = 10;
    private static final int MAX_DELTAS = 4;

    /**
     * @param rows those that a delta's change reached, or 0 if that is not known
     */
    public record Sample(long work, long rows, long millis) {}

    public StageTimings
    {
        requireNonNull(whole, "whole is null");
        deltas = ImmutableList.copyOf(deltas);
        requireNonNull(failedWork, "failedWork is null");
    }

    double wholeMillis(double work)
    {
        return STATEMENT_MILLIS + work * millisPerWork();
    }

    /**
     * At the speed of the stage's own query, whatever its deltas have taken.
     */
    double assumedDeltaMillis(double work)
    {
        return DELTA_STATEMENT_MILLIS + work * millisPerWork();
    }

    double deltaMillis(double work, long rows)
    {
        double correction = deltas.stream()
                .min(comparingDouble(sample -> ratio(sample.work(), work)))
                .map(sample -> correction(sample, work, rows))
                .orElse(0.0);
        return max(DELTA_STATEMENT_MILLIS, assumedDeltaMillis(work) + correction);
    }

    boolean isLikelyToFail(double work)
    {
        return failedWork.stream().anyMatch(failed -> work * SIMILAR_WORK_RATIO >= failed);
    }

    StageTimings afterWhole(double work, long millis, boolean byChoice)
    {
        return new StageTimings(Optional.of(new Sample(Math.round(work), 0, millis)), deltas, failedWork, byChoice ? skippedDeltas + 1 : skippedDeltas);
    }

    StageTimings afterDelta(double work, long rows, long millis)
    {
        Stream<Sample> others = deltas.stream().filter(sample -> ratio(sample.work(), work) > SIMILAR_WORK_RATIO);
        List<Sample> samples = Stream.concat(Stream.of(new Sample(Math.round(work), rows, millis)), others).limit(MAX_DELTAS).toList();
        return new StageTimings(whole, samples, failedWork.stream().filter(failed -> failed > work).findFirst(), 0);
    }

    StageTimings afterFailure(double work)
    {
        return new StageTimings(whole, deltas, OptionalDouble.of(Math.min(work, failedWork.orElse(work))), 0);
    }

    private double millisPerWork()
    {
        Sample sample = whole.orElse(new Sample(0, 0, 0));
        return (max(sample.millis() - STATEMENT_MILLIS, 0) + ASSUMED_MILLIS_PER_WORK * TELLING_WORK) / (sample.work() + TELLING_WORK);
    }

    // What a small change took beyond its estimate is mostly fixed, and does not grow with the change
    private double correction(Sample sample, double work, long rows)
    {
        double error = sample.millis() - assumedDeltaMillis(sample.work());
        double scale = (work + 1) / (sample.work() + 1);
        // The work of a lookup is mostly that of its scan, and so hardly tells a large change from a small one
        double share = Math.min(1, SIMILAR_ROWS_RATIO * (rows + 1) / (sample.rows() + 1));
        return (error < 0 ? error : max(0, error - NOISE_MILLIS) * share) * (sample.work() >= TELLING_WORK ? scale : Math.min(scale, 1));
    }

    private static double ratio(double one, double other)
    {
        return max((one + 1) / (other + 1), (other + 1) / (one + 1));
    }
}
