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
package io.trino.plugin.openivm.storage;

import com.google.inject.Inject;
import io.openivm.state.diff.Snapshots;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.spi.NodeManager;
import io.trino.spi.connector.RetryMode;

import java.util.OptionalLong;

import static java.util.Objects.requireNonNull;

/**
 * On a cluster of one worker, keeps the small scans of an update in the task that joins and aggregates them.
 * Starting a task for each of those steps, and passing rows between them, is much of what a small change costs.
 */
public class Colocation
{
    // A scan within its join's task is not pruned by file, since its splits are listed before the keys are known
    private static final long MAX_ROWS = 500_000;
    private static final long MAX_FILES = 100;

    private final NodeManager nodes;
    // With retries, Trino collects a dynamic filter only below an exchange. A connector learns of them only after planning
    private volatile boolean lastWriteHadRetries;

    @Inject
    public Colocation(NodeManager nodes)
    {
        this.nodes = requireNonNull(nodes, "nodes is null");
    }

    void writeBegan(RetryMode retryMode)
    {
        lastWriteHadRetries = retryMode != RetryMode.NO_RETRIES;
    }

    boolean suits(StageWrite write)
    {
        return write.isUpdate() && !lastWriteHadRetries && nodes.getWorkerNodes().size() == 1;
    }

    static boolean isSmall(ScanHandle scan)
    {
        return switch (scan.tableVersion()) {
            case TableVersion.Changes _ -> true;
            case TableVersion.Snapshot(OptionalLong id) -> id.stream()
                    .allMatch(snapshot -> Snapshots.estimateRows(scan.table(), snapshot) <= MAX_ROWS && Snapshots.dataFiles(scan.table(), snapshot).orElse(Long.MAX_VALUE) <= MAX_FILES);
            case TableVersion.Fragments _ -> false;
        };
    }
}
