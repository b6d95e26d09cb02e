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
package io.trino.plugin.openivm.engine;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.trino.plugin.iceberg.IcebergSplitManager;
import io.trino.plugin.openivm.base.Failures;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.RetryMode;

import java.time.Duration;
import java.util.List;
import java.util.Map;

import static io.trino.spi.StandardErrorCode.ABANDONED_TASK;
import static io.trino.spi.StandardErrorCode.NO_NODES_AVAILABLE;
import static io.trino.spi.StandardErrorCode.PAGE_TRANSPORT_ERROR;
import static io.trino.spi.StandardErrorCode.PAGE_TRANSPORT_TIMEOUT;
import static io.trino.spi.StandardErrorCode.REMOTE_BUFFER_CLOSE_FAILED;
import static io.trino.spi.StandardErrorCode.REMOTE_HOST_GONE;
import static io.trino.spi.StandardErrorCode.REMOTE_TASK_ERROR;
import static io.trino.spi.StandardErrorCode.REMOTE_TASK_FAILED;
import static io.trino.spi.StandardErrorCode.REMOTE_TASK_MISMATCH;
import static io.trino.spi.StandardErrorCode.SERVER_SHUTTING_DOWN;
import static io.trino.spi.StandardErrorCode.SERVER_STARTING_UP;
import static io.trino.spi.StandardErrorCode.TOO_MANY_REQUESTS_FAILED;
import static java.lang.Math.max;

/**
 * What the plugin knows of how this version of Trino plans and runs statements.
 */
public final class EngineProfile
{
    /**
     * In a refresh, a dynamic filter comes from a change and usually spares most of the scan. The engine would wait a second.
     */
    public static final Duration REFRESH_DYNAMIC_FILTER_WAIT = Duration.ofSeconds(30);

    /**
     * Trino's readers replace a domain of more ranges by its span.
     */
    public static final int MAX_PRUNING_RANGES = IcebergSplitManager.ICEBERG_DOMAIN_COMPACTION_THRESHOLD;

    /**
     * A query may have 150 stages, and a scan costs two or three.
     */
    public static final int MAX_SCANS_IN_QUERY = 50;

    // A scan within its join's task is not pruned by file, since its splits are listed before the keys are known
    private static final long MAX_COLOCATED_ROWS = 500_000;
    private static final long MAX_COLOCATED_FILES = 100;

    // A dynamic filter within a task holds 200 kB of keys for each thread: this many hashes as text, or numbers
    private static final long TEXT_KEYS_PER_THREAD = 2_500;
    private static final long NUMBERS_PER_THREAD = 15_000;
    // So many rows are taken to share their numbers, since no other filter would hold those of all
    private static final long ROWS_PER_THREAD = 100_000;
    private static final int THREADS_FOR_MANY_KEYS = 4;

    private EngineProfile() {}

    /**
     * Whether it pays to tell the optimizer that small scans are in one bucket, so that it joins, aggregates and writes them in one task.
     * More workers would lose their parallelism. With retries, Trino collects a dynamic filter only below an exchange.
     */
    public static boolean gainsFromOneTask(int workers, RetryMode retryMode)
    {
        return workers == 1 && retryMode == RetryMode.NO_RETRIES;
    }

    public static boolean fitsInOneTask(long rows, long files)
    {
        return rows <= MAX_COLOCATED_ROWS && files <= MAX_COLOCATED_FILES;
    }

    /**
     * The sessions in which joins on this node can pass the keys of that many rows to the scans in their own task, the quickest first.
     * None if only the filters that go through the coordinator, which are larger, could.
     */
    public static List<Map<String, String>> sessionsForKeysInOneTask(long rows, boolean hasTextKeys)
    {
        int defaultThreads = Math.clamp(Integer.highestOneBit(Runtime.getRuntime().availableProcessors()), 2, 32);
        if (rows > max(defaultThreads, THREADS_FOR_MANY_KEYS) * (hasTextKeys ? TEXT_KEYS_PER_THREAD : ROWS_PER_THREAD)) {
            return ImmutableList.of();
        }
        boolean needsMoreThreads = defaultThreads < THREADS_FOR_MANY_KEYS && rows > defaultThreads * (hasTextKeys ? TEXT_KEYS_PER_THREAD : NUMBERS_PER_THREAD);
        Map<String, String> needed = needsMoreThreads ? ImmutableMap.of("task_concurrency", String.valueOf(THREADS_FOR_MANY_KEYS)) : ImmutableMap.of();
        // One bucket goes to one writer, but the engine would start two for each core
        return ImmutableList.of(ImmutableMap.<String, String>builder().putAll(needed).put("task_max_writer_count", "1").buildOrThrow(), needed);
    }

    /**
     * Whether a statement failed because a node died, was shutting down or could not be reached.
     */
    public static boolean isNodeFailure(TrinoException failure)
    {
        return Failures.hasCode(
                failure,
                ABANDONED_TASK,
                NO_NODES_AVAILABLE,
                PAGE_TRANSPORT_ERROR,
                PAGE_TRANSPORT_TIMEOUT,
                REMOTE_BUFFER_CLOSE_FAILED,
                REMOTE_HOST_GONE,
                REMOTE_TASK_ERROR,
                REMOTE_TASK_FAILED,
                REMOTE_TASK_MISMATCH,
                SERVER_SHUTTING_DOWN,
                SERVER_STARTING_UP,
                TOO_MANY_REQUESTS_FAILED);
    }
}
