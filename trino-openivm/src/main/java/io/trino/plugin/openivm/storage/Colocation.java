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
import io.trino.plugin.openivm.engine.EngineProfile;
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
    private final NodeManager nodes;
    // A connector learns of retries only after planning
    private volatile RetryMode lastRetryMode = RetryMode.NO_RETRIES;

    @Inject
    public Colocation(NodeManager nodes)
    {
        this.nodes = requireNonNull(nodes, "nodes is null");
    }

    void writeBegan(RetryMode retryMode)
    {
        lastRetryMode = retryMode;
    }

    boolean suits(StageWrite write)
    {
        return write.isUpdate() && EngineProfile.gainsFromOneTask(nodes.getWorkerNodes().size(), lastRetryMode);
    }

    static boolean isSmall(ScanHandle scan)
    {
        return switch (scan.tableVersion()) {
            case TableVersion.Changes _ -> true;
            case TableVersion.Snapshot(OptionalLong id) -> id.stream().allMatch(snapshot -> EngineProfile.fitsInOneTask(
                    Snapshots.estimateRows(scan.table(), snapshot),
                    Snapshots.dataFiles(scan.table(), snapshot).orElse(Long.MAX_VALUE)));
            case TableVersion.Fragments _ -> false;
        };
    }
}
