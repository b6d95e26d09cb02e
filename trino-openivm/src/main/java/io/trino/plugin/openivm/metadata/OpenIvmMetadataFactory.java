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

import com.google.common.base.Suppliers;
import com.google.inject.Inject;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.openivm.base.BackgroundWrites;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.history.RefreshHistory;
import io.trino.plugin.openivm.live.LiveReads;
import io.trino.plugin.openivm.live.PendingRows;
import io.trino.plugin.openivm.refresh.Callers;
import io.trino.plugin.openivm.refresh.RefreshStatement;
import io.trino.plugin.openivm.scan.DeferredListings;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.storage.StorageMetadata;
import io.trino.plugin.openivm.storage.StorageMetadataFactory;
import io.trino.plugin.openivm.system.ViewTables;
import io.trino.plugin.openivm.upkeep.SnapshotLeases;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;

import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

public class OpenIvmMetadataFactory
{
    private final ViewCatalogFactory catalogs;
    private final StorageMetadataFactory storageFactory;
    private final Grants grants;
    private final ViewDefinitions definitions;
    private final FreshnessChecker freshness;
    private final RefreshStatement refreshStatement;
    private final Callers callers;
    private final LiveReads liveReads;
    private final ViewTables viewTables;
    private final PendingRows pendingRows;
    private final ViewDirectory directory;
    private final BackgroundWrites backgroundWrites;
    private final RefreshHistory history;
    private final SnapshotLeases leases;
    private final DeferredListings deferredListings;
    private final TrinoClient client;

    @Inject
    public OpenIvmMetadataFactory(
            ViewCatalogFactory catalogs,
            StorageMetadataFactory storageFactory,
            Grants grants,
            ViewDefinitions definitions,
            FreshnessChecker freshness,
            RefreshStatement refreshStatement,
            Callers callers,
            LiveReads liveReads,
            ViewTables viewTables,
            PendingRows pendingRows,
            ViewDirectory directory,
            BackgroundWrites backgroundWrites,
            RefreshHistory history,
            SnapshotLeases leases,
            DeferredListings deferredListings,
            TrinoClient client)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.storageFactory = requireNonNull(storageFactory, "storageFactory is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.definitions = requireNonNull(definitions, "definitions is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
        this.refreshStatement = requireNonNull(refreshStatement, "refreshStatement is null");
        this.callers = requireNonNull(callers, "callers is null");
        this.liveReads = requireNonNull(liveReads, "liveReads is null");
        this.viewTables = requireNonNull(viewTables, "viewTables is null");
        this.pendingRows = requireNonNull(pendingRows, "pendingRows is null");
        this.directory = requireNonNull(directory, "directory is null");
        this.backgroundWrites = requireNonNull(backgroundWrites, "backgroundWrites is null");
        this.history = requireNonNull(history, "history is null");
        this.leases = requireNonNull(leases, "leases is null");
        this.deferredListings = requireNonNull(deferredListings, "deferredListings is null");
        this.client = requireNonNull(client, "client is null");
    }

    /**
     * The metadata of one transaction, as layers around the embedded connector's.
     */
    public ConnectorMetadata create(ConnectorSession session, ConnectorTransactionHandle transaction, ConnectorMetadata iceberg)
    {
        Supplier<ViewCatalog> catalog = Suppliers.memoize(() -> catalogs.openIgnoringUnreadable(session));
        StorageMetadata storage = storageFactory.create(transaction);
        ConnectorMetadata tables = new TablesMetadata(HandleRouter.route(iceberg, storage), storage, catalog, grants);
        ConnectorMetadata listings = new ListingMetadata(tables, catalog, directory);
        ConnectorMetadata views = new ViewsMetadata(listings, catalog, grants, definitions, freshness, refreshStatement, callers);
        ConnectorMetadata stale = new StaleViewsMetadata(views, catalog, client, grants);
        ConnectorMetadata live = new LiveReadsMetadata(stale, catalog, grants, liveReads);
        ConnectorMetadata inspection = new InspectionMetadata(live, catalog, grants, viewTables, pendingRows);
        ConnectorMetadata background = new BackgroundMetadata(inspection, catalog, catalogs, directory, backgroundWrites, history);
        ConnectorMetadata leasing = new LeasingMetadata(background, catalog, grants, leases, deferredListings);
        return new ClassLoaderSafeConnectorMetadata(new FunctionsMetadata(leasing, catalog), getClass().getClassLoader());
    }
}
