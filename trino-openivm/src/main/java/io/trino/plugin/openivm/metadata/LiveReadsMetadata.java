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

import io.trino.plugin.openivm.base.OpenIvmSessionProperties;
import io.trino.plugin.openivm.live.LiveReads;
import io.trino.plugin.openivm.view.FrozenTables;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.InlineQuery;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewGraph;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * Gives a live reader the definition that yields current rows, and the reader of a stale view one that has its frozen rows.
 */
final class LiveReadsMetadata
        extends ForwardingMetadata
{
    private final Grants grants;
    private final LiveReads liveReads;
    // The query of a view is analyzed in a session of its own, which has lost the reader's properties but not the query's id
    private final Set<Read> underLiveReads = ConcurrentHashMap.newKeySet();
    private final Map<Read, ConnectorMaterializedViewDefinition> definitions = new ConcurrentHashMap<>();
    private final Map<String, Boolean> choiceByQuery = new ConcurrentHashMap<>();
    // The engine must come to the same verdict as the one that the definition was chosen by
    private final Map<Read, MaterializedViewFreshness> frozenViews = new ConcurrentHashMap<>();

    private record Read(String queryId, SchemaTableName view) {}

    LiveReadsMetadata(ConnectorMetadata delegate, Supplier<ViewCatalog> catalog, Grants grants, LiveReads liveReads)
    {
        super(delegate, catalog);
        this.grants = requireNonNull(grants, "grants is null");
        this.liveReads = requireNonNull(liveReads, "liveReads is null");
    }

    @Override
    public Optional<ConnectorMaterializedViewDefinition> getMaterializedView(ConnectorSession session, SchemaTableName name)
    {
        return liveView(session, name)
                .map(view -> definitions.computeIfAbsent(new Read(session.getQueryId(), name), _ -> {
                    ViewGraph.upstream(catalog(), view.definition()).forEach(upstream -> underLiveReads.add(new Read(session.getQueryId(), upstream)));
                    return liveReads.definition(session, catalog(), view);
                }))
                .or(() -> super.getMaterializedView(session, name).map(declared -> withFrozenRows(session, name).orElse(declared)));
    }

    private Optional<ConnectorMaterializedViewDefinition> withFrozenRows(ConnectorSession session, SchemaTableName name)
    {
        Read read = new Read(session.getQueryId(), name);
        return catalog().find(name)
                .filter(view -> FrozenTables.keepsRows(view.stored()) && InlineQuery.mayRun(view))
                .filter(view -> {
                    MaterializedViewFreshness freshness = frozenViews.computeIfAbsent(read, _ -> super.getMaterializedViewFreshness(session, name, true));
                    return StaleViewsMetadata.isPastGracePeriod(view.definition(), freshness, session.getStart());
                })
                .map(view -> definitions.computeIfAbsent(read, _ -> liveReads.withFrozenRows(catalog(), view).orElse(null)));
    }

    @Override
    public MaterializedViewFreshness getMaterializedViewFreshness(ConnectorSession session, SchemaTableName name, boolean considerGracePeriod)
    {
        return Optional.ofNullable(frozenViews.get(new Read(session.getQueryId(), name)))
                .orElseGet(() -> super.getMaterializedViewFreshness(session, name, considerGracePeriod && liveView(session, name).isEmpty()));
    }

    private Optional<MaterializedView> liveView(ConnectorSession session, SchemaTableName name)
    {
        if (grants.find(session).isPresent()) {
            return Optional.empty();
        }
        OpenIvmSessionProperties.getLiveReads(session).ifPresent(choice -> choiceByQuery.put(session.getQueryId(), choice));
        return catalog().find(name).filter(view -> underLiveReads.contains(new Read(session.getQueryId(), name))
                || choiceByQuery.getOrDefault(session.getQueryId(), view.options().liveReads()));
    }
}
