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
package io.trino.plugin.openivm.metrics;

import io.trino.plugin.openivm.view.ViewOptions;
import org.weakref.jmx.Managed;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * The gauges of one view.
 */
public final class ViewStats
{
    private final Supplier<Optional<Duration>> lag;
    private final Supplier<Optional<ViewOptions>> options;
    private final AtomicLong consecutiveFailures = new AtomicLong();
    private final AtomicLong violations = new AtomicLong();
    private volatile double lastRefreshSeconds = Double.NaN;

    ViewStats(Supplier<Optional<Duration>> lag, Supplier<Optional<ViewOptions>> options)
    {
        this.lag = requireNonNull(lag, "lag is null");
        this.options = requireNonNull(options, "options is null");
    }

    void finished(Duration elapsed)
    {
        consecutiveFailures.set(0);
        lastRefreshSeconds = seconds(Optional.of(elapsed));
    }

    void violated(long rows)
    {
        violations.addAndGet(rows);
    }

    void failed()
    {
        consecutiveFailures.incrementAndGet();
    }

    @Managed
    public double getLagSeconds()
    {
        return seconds(lag.get());
    }

    @Managed
    public double getTargetLagSeconds()
    {
        return seconds(options.get().flatMap(ViewOptions::targetLag));
    }

    @Managed
    public double getMaxLagSeconds()
    {
        return seconds(options.get().flatMap(ViewOptions::maxLag));
    }

    @Managed
    public long getConsecutiveFailures()
    {
        return consecutiveFailures.get();
    }

    @Managed
    public long getViolations()
    {
        return violations.get();
    }

    @Managed
    public double getLastRefreshSeconds()
    {
        return lastRefreshSeconds;
    }

    private static double seconds(Optional<Duration> duration)
    {
        return duration.map(value -> value.toMillis() / 1000.0).orElse(Double.NaN);
    }
}
