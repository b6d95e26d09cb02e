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

import io.airlift.log.Logger;
import io.openivm.rules.tree.Sql;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.MaterializedViewFreshness.Freshness;
import io.trino.spi.connector.SchemaTableName;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.CreateMaterializedView;
import io.trino.sql.tree.CreateView;
import io.trino.sql.tree.DescribeOutput;
import io.trino.sql.tree.ExecuteImmediate;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.Statement;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * Lets a view be defined over a stale one with {@code WHEN STALE FAIL}. The engine analyzes the new view's query as if to run it,
 * and refuses. A statement that only defines or describes reads no row, so it is told that the view is fresh.
 */
final class StaleViewsMetadata
        extends ForwardingMetadata
{
    private static final Logger log = Logger.get(StaleViewsMetadata.class);
    private static final SqlParser PARSER = new SqlParser();

    private final TrinoClient client;
    private final Grants grants;
    private final Map<String, Boolean> readsNoRowsByQuery = new ConcurrentHashMap<>();

    StaleViewsMetadata(ConnectorMetadata delegate, Supplier<ViewCatalog> catalog, TrinoClient client, Grants grants)
    {
        super(delegate, catalog);
        this.client = requireNonNull(client, "client is null");
        this.grants = requireNonNull(grants, "grants is null");
    }

    @Override
    public MaterializedViewFreshness getMaterializedViewFreshness(ConnectorSession session, SchemaTableName name, boolean considerGracePeriod)
    {
        MaterializedViewFreshness freshness = super.getMaterializedViewFreshness(session, name, considerGracePeriod);
        boolean refused = catalog().find(name).filter(view -> isRefused(view.definition(), freshness, session.getStart())).isPresent();
        if (refused && readsNoRowsByQuery.computeIfAbsent(session.getQueryId(), this::readsNoRows)) {
            return new MaterializedViewFreshness(Freshness.FRESH, Optional.empty());
        }
        return freshness;
    }

    private static boolean isRefused(ViewDefinition view, MaterializedViewFreshness freshness, Instant now)
    {
        return view.whenStale().equals(WhenStaleBehavior.FAIL.name()) && isPastGracePeriod(view, freshness, now);
    }

    static boolean isPastGracePeriod(ViewDefinition view, MaterializedViewFreshness freshness, Instant now)
    {
        boolean fresh = freshness.getFreshness() == Freshness.FRESH || freshness.getFreshness() == Freshness.FRESH_WITHIN_GRACE_PERIOD;
        boolean withinGrace = freshness.getLastKnownFreshTime()
                .filter(time -> view.gracePeriod().map(grace -> !grace.isZero() && time.plus(grace).isAfter(now)).orElse(true))
                .isPresent();
        return !fresh && !withinGrace;
    }

    private boolean readsNoRows(String queryId)
    {
        try {
            // The session at hand may be that of an ordinary view's definer, who need not see the query
            Statement statement = PARSER.createStatement(client.statementOf(catalog().session().getUser(), queryId));
            if (statement instanceof ExecuteImmediate immediate) {
                statement = PARSER.createStatement(immediate.getStatement().getValue());
            }
            return switch (statement) {
                case CreateMaterializedView _, CreateView _, DescribeOutput _ -> true;
                // How the compilation of the new view asks about the access rules of an ordinary one
                case Query query when query.getQueryBody() instanceof QuerySpecification select -> grants.find(catalog().session()).isPresent()
                        && select.getWhere().equals(Optional.of(Sql.FALSE));
                default -> false;
            };
        }
        catch (TrinoException e) {
            // The catalog's account need not be able to act as every reader, who should be told that the view is stale
            log.debug(e, "Cannot tell what kind of statement query %s is", queryId);
            return false;
        }
    }
}
