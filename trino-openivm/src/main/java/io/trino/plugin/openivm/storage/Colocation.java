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

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.inject.Inject;
import io.openivm.rules.spi.StageEstimate;
import io.openivm.rules.spi.StageStatement;
import io.openivm.state.diff.Snapshots;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.engine.EngineProfile;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.scan.DeferredListings;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.spi.NodeManager;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.RetryMode;

import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static java.util.Collections.newSetFromMap;
import static java.util.Objects.requireNonNull;

/**
 * On a cluster of one worker, keeps the scans of an update in the task that joins and aggregates them.
 * Starting a task for each of those steps, and passing rows and keys between them, is much of what a small change costs.
 */
public class Colocation
{
    private static final int MAX_DENIALS = 10_000;
    private static final Duration DENIAL_MEMORY = Duration.ofHours(1);

    private final NodeManager nodes;
    private final DeferredListings listings;
    // Access rules may allow only the session properties that every refresh needs
    private final Set<Denial> denials = newSetFromMap(Caffeine.newBuilder()
            .maximumSize(MAX_DENIALS)
            .expireAfterWrite(DENIAL_MEMORY)
            .<Denial, Boolean>build()
            .asMap());
    // A connector learns of retries only after planning
    private volatile RetryMode lastRetryMode = RetryMode.NO_RETRIES;

    private record Denial(UUID table, Map<String, String> session) {}

    enum Scans
    {
        NONE,
        SMALL,
        ALL;

        boolean include(ScanHandle scan)
        {
            return this == ALL || (this == SMALL && isSmall(scan));
        }
    }

    @Inject
    public Colocation(NodeManager nodes, DeferredListings listings)
    {
        this.nodes = requireNonNull(nodes, "nodes is null");
        this.listings = requireNonNull(listings, "listings is null");
    }

    void writeBegan(RetryMode retryMode)
    {
        lastRetryMode = retryMode;
    }

    /**
     * Runs a delta with its large tables in its task too, if they can still be pruned there.
     */
    public <T> T run(StageStatement delta, StageEstimate work, StageWrite write, Function<StageStatement, T> runner)
    {
        if (scansFor(write) == Scans.NONE || !listings.arePossible()) {
            return runner.apply(delta);
        }
        write.colocateAllScans(true);
        for (Map<String, String> session : EngineProfile.sessionsForKeysInOneTask(work.reachedRows(), work.hasTextKeys())) {
            Denial denial = new Denial(write.table().uuid(), session);
            try {
                if (!denials.contains(denial)) {
                    return runner.apply(delta.withProperties(session));
                }
            }
            catch (TrinoException e) {
                if (session.isEmpty() || !Failures.hasCode(e, PERMISSION_DENIED)) {
                    throw e;
                }
                denials.add(denial);
            }
        }
        write.colocateAllScans(false);
        return runner.apply(delta);
    }

    Scans scansFor(StageWrite write)
    {
        if (!write.isUpdate() || !EngineProfile.gainsFromOneTask(nodes.getWorkerNodes().size(), lastRetryMode)) {
            return Scans.NONE;
        }
        return write.colocatesAllScans() ? Scans.ALL : Scans.SMALL;
    }

    private static boolean isSmall(ScanHandle scan)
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
