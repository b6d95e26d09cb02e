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
package io.trino.plugin.openivm.system;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Strategy;
import io.openivm.state.diff.FileTotals;
import io.openivm.state.diff.LiveFile;
import io.openivm.state.diff.SnapshotFiles;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.refresh.RefreshPlan;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import io.trino.sql.tree.Explain;
import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.plugin.openivm.engine.FileColumn.toIcebergExpression;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;

/**
 * Finds the files that a rebuild would read. The engine plans the view's query without running it,
 * and the predicates that it pushes into the scans are applied to the metadata of the files.
 */
public class SelectedFiles
{
    private final Grants grants;
    private final TrinoClient client;
    private final SnapshotFiles files;

    @Inject
    public SelectedFiles(Grants grants, TrinoClient client, SnapshotFiles files)
    {
        this.grants = requireNonNull(grants, "grants is null");
        this.client = requireNonNull(client, "client is null");
        this.files = requireNonNull(files, "files is null");
    }

    Map<Input.Source, FileTotals> of(ViewCatalog catalog, RefreshPlan rebuild)
    {
        List<ConnectorTableHandle> scans;
        try (Grant grant = grants.open(rebuild.view().name(), rebuild.view().definition(), new Cancellation())) {
            rebuild.sources().forEach((source, change) -> grant.allowRead(catalog.localName(source.name()).orElseThrow(), change.table()));
            Query query = rebuild.compiled().plan().recompute(rebuild.inputs(catalog.name()));
            client.execute(grant.context(), formatSql(new Explain(NOWHERE, query, ImmutableList.of())));
            scans = grant.scans();
        }

        // The query of a view whose strategy is full runs as written, so a source catalog's scans are not seen here
        boolean asWritten = rebuild.compiled().plan().strategy() == Strategy.FULL;
        return rebuild.sources().entrySet().stream()
                .filter(source -> !asWritten || source.getKey().name().catalog().equals(catalog.name()))
                .collect(toImmutableMap(
                        Map.Entry::getKey,
                        source -> select(catalog.localName(source.getKey().name()).orElseThrow(), source.getValue(), scans)));
    }

    private FileTotals select(SchemaTableName name, TableChange source, List<ConnectorTableHandle> scans)
    {
        return FileTotals.of(source.current().stream().boxed()
                .flatMap(snapshot -> scans.stream()
                        .flatMap(scan -> predicate(scan, name).stream())
                        .flatMap(predicate -> files.matching(source.table(), snapshot, toIcebergExpression(predicate)).stream()))
                .map(LiveFile::data));
    }

    private static Optional<TupleDomain<FileColumn>> predicate(ConnectorTableHandle scan, SchemaTableName name)
    {
        return switch (scan) {
            case ScanHandle version when version.name().equals(name) -> Optional.of(StorageColumn.toStorage(version.predicate()));
            default -> FileColumn.pushedPredicate(scan, name);
        };
    }
}
