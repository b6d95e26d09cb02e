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
package io.trino.plugin.openivm.metadata;

import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.scan.DeferredListings;
import io.trino.plugin.openivm.upkeep.SnapshotLeases;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;

import java.util.Optional;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * Keeps upkeep off the snapshots that a query reads, and lets go of what the query holds when it ends.
 */
final class LeasingMetadata
        extends ForwardingMetadata
{
    private final Grants grants;
    private final SnapshotLeases leases;
    private final DeferredListings listings;

    LeasingMetadata(ConnectorMetadata delegate, Supplier<ViewCatalog> catalog, Grants grants, SnapshotLeases leases, DeferredListings listings)
    {
        super(delegate, catalog);
        this.grants = requireNonNull(grants, "grants is null");
        this.leases = requireNonNull(leases, "leases is null");
        this.listings = requireNonNull(listings, "listings is null");
    }

    @Override
    public void validateScan(ConnectorSession session, ConnectorTableHandle handle)
    {
        if (handle instanceof ScanHandle scan) {
            Optional<Grant> refresh = grants.find(session);
            scan.tableVersion().snapshotIds().forEach(id -> {
                leases.hold(session.getQueryId(), scan.table().uuid(), id);
                // A refresh needs it for its later statements, and until upkeep has seen its frontier
                refresh.ifPresent(grant -> leases.hold("view " + grant.context().view(), scan.table().uuid(), id));
            });
        }
        super.validateScan(session, handle);
    }

    @Override
    public void cleanupQuery(ConnectorSession session)
    {
        leases.release(session.getQueryId());
        listings.release(session.getQueryId());
        super.cleanupQuery(session);
    }
}
