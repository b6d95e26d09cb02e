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

import io.airlift.stats.CounterStat;
import io.airlift.stats.TimeStat;
import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.refresh.RefreshResult;
import org.weakref.jmx.Managed;
import org.weakref.jmx.Nested;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Counts the refreshes of a catalog since the coordinator started.
 */
public final class RefreshStats
{
    private final AtomicLong running = new AtomicLong();
    private final CounterStat failures = new CounterStat();
    private final CounterStat noops = new CounterStat();
    private final TimeStat incrementalTime = new TimeStat(MILLISECONDS);
    private final TimeStat fullTime = new TimeStat(MILLISECONDS);
    private final CounterStat statements = new CounterStat();
    private final CounterStat rowsRead = new CounterStat();
    private final CounterStat bytesRead = new CounterStat();
    private final CounterStat rowsAdded = new CounterStat();
    private final CounterStat rowsRemoved = new CounterStat();

    void started()
    {
        running.incrementAndGet();
    }

    void ran(StatementProgress statement)
    {
        statements.update(1);
        rowsRead.update(statement.inputRows());
        bytesRead.update(statement.inputBytes());
    }

    void finished(RefreshResult result, Duration elapsed)
    {
        running.decrementAndGet();
        rowsAdded.update(result.rowsAdded());
        rowsRemoved.update(result.rowsRemoved());
        switch (result.decision().method()) {
            case INCREMENTAL -> incrementalTime.addNanos(elapsed.toNanos());
            case FULL -> fullTime.addNanos(elapsed.toNanos());
            case NOOP -> noops.update(1);
        }
    }

    void failed()
    {
        running.decrementAndGet();
        failures.update(1);
    }

    @Managed
    public long getRunning()
    {
        return running.get();
    }

    @Managed
    @Nested
    public CounterStat getFailures()
    {
        return failures;
    }

    @Managed
    @Nested
    public CounterStat getNoops()
    {
        return noops;
    }

    @Managed
    @Nested
    public TimeStat getIncrementalTime()
    {
        return incrementalTime;
    }

    @Managed
    @Nested
    public TimeStat getFullTime()
    {
        return fullTime;
    }

    @Managed
    @Nested
    public CounterStat getStatements()
    {
        return statements;
    }

    @Managed
    @Nested
    public CounterStat getRowsRead()
    {
        return rowsRead;
    }

    @Managed
    @Nested
    public CounterStat getBytesRead()
    {
        return bytesRead;
    }

    @Managed
    @Nested
    public CounterStat getRowsAdded()
    {
        return rowsAdded;
    }

    @Managed
    @Nested
    public CounterStat getRowsRemoved()
    {
        return rowsRemoved;
    }
}
