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
package io.trino.plugin.openivm.feed;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.openivm.rules.function.IdentityDecoder;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.tree.Sql;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;
import io.trino.spi.type.Type;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.GroupBy;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.SimpleGroupBy;
import io.trino.sql.tree.Table;
import jakarta.annotation.PreDestroy;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newCachedThreadPool;

/**
 * Reads the net change of a relation. The engine applies no row filter or mask to a table function, so the diff is read and netted
 * by a statement of its own, as the caller and under the relation's name. Its rows become the function's splits.
 */
public class NetChanges
{
    // The engine holds a few hundred splits for each node
    private static final int SPLIT_BYTES = 64 * 1024;

    private final String catalogName;
    private final Grants grants;
    private final TrinoClient client;
    private final ExecutorService executor = newCachedThreadPool(daemonThreadsNamed("openivm-changes-%s"));

    @Inject
    public NetChanges(CatalogName catalogName, Grants grants, TrinoClient client)
    {
        this.catalogName = catalogName.toString();
        this.grants = requireNonNull(grants, "grants is null");
        this.client = requireNonNull(client, "client is null");
    }

    @PreDestroy
    public void stop()
    {
        executor.shutdownNow();
    }

    /**
     * At least one split, with the given columns, the weight, and the snapshot at which the range ends.
     */
    ConnectorSplitSource read(ConnectorSession session, FeedSource source, TableVersion.Changes range, List<StorageColumn> columns)
    {
        List<Type> types = columns.stream().map(StorageColumn::type).collect(toImmutableList());
        PageBuilder page = PageBuilder.withMaxPageSize(SPLIT_BYTES, ImmutableList.<Type>builder().addAll(types).add(BIGINT, BIGINT).build());
        if (range.from().equals(range.to())) {
            return new FixedSplitSource(RowsSplit.of(page.build()));
        }
        String sql = formatSql(query(source.name(), range, columns));
        return new StreamedSplits((output, cancellation) -> {
            run(session, source, sql, cancellation, row -> {
                page.declarePosition();
                IdentityDecoder.decodeRow(wrappedBuffer((byte[]) row.getFirst()), types, page);
                BIGINT.writeLong(page.getBlockBuilder(types.size()), (Long) row.getLast());
                BlockBuilder snapshot = page.getBlockBuilder(types.size() + 1);
                range.to().ifPresentOrElse(id -> BIGINT.writeLong(snapshot, id), snapshot::appendNull);
                if (page.isFull()) {
                    output.accept(RowsSplit.of(page.build()));
                    page.reset();
                }
            });
            return RowsSplit.of(page.build());
        }, executor);
    }

    private Query query(SchemaTableName name, TableVersion range, List<StorageColumn> columns)
    {
        Expression row = Sql.identityOf(ImmutableList.of(Sql.row(Lists.transform(columns, column -> QueryUtil.quotedIdentifier(column.name())))));
        Expression weight = Sql.call("sum", QueryUtil.quotedIdentifier(StorageColumn.WEIGHT.name()));
        QueryPeriod period = new QueryPeriod(NOWHERE, QueryPeriod.RangeType.VERSION, Sql.string(range.text()));
        return QueryUtil.simpleQuery(
                QueryUtil.selectList(row, weight),
                new Table(NOWHERE, new TableName(catalogName, name.getSchemaName(), name.getTableName()).toQualifiedName(), period, Optional.empty()),
                Optional.empty(),
                Optional.of(new GroupBy(NOWHERE, false, ImmutableList.of(new SimpleGroupBy(NOWHERE, ImmutableList.of(Sql.number(1)))))),
                Optional.of(Sql.notEqual(weight, Sql.number(0))),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    private void run(ConnectorSession session, FeedSource source, String sql, Cancellation cancellation, Consumer<List<Object>> receiver)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader());
                Grant grant = grants.open(source.name(), asCaller(session, sql), cancellation)) {
            grant.allowRead(source.name(), source.table());
            StatementContext granted = grant.context();
            StatementContext context = new StatementContext(
                    granted.user(),
                    granted.view(),
                    granted.timeZone(),
                    granted.catalog(),
                    granted.schema(),
                    granted.path(),
                    granted.properties(),
                    ImmutableMap.<String, String>builder().putAll(session.getIdentity().getExtraCredentials()).putAll(granted.credentials()).buildKeepingLast(),
                    cancellation);
            checkSameGroups(session, context);
            client.stream(context, sql, _ -> {}, receiver);
        }
        catch (RuntimeException e) {
            throw Failures.explain("Cannot read the changes of " + source.name(), e);
        }
    }

    // A filter or mask on a group that only the caller's login supplies would not reach the statement
    private void checkSameGroups(ConnectorSession session, StatementContext context)
    {
        Set<String> groups = session.getIdentity().getGroups();
        if (groups.isEmpty()) {
            return;
        }
        List<List<Object>> known = client.execute(context, "SELECT * FROM UNNEST(current_groups())").rows();
        if (!Lists.transform(known, List::getFirst).containsAll(groups)) {
            throw new AccessDeniedException("User %s has groups that no group provider knows, so their rules cannot be applied".formatted(session.getUser()));
        }
    }

    private static ViewDefinition asCaller(ConnectorSession session, String sql)
    {
        return new ViewDefinition(
                sql,
                Optional.empty(),
                Optional.empty(),
                ImmutableList.of(),
                ImmutableList.of(),
                Optional.of(session.getUser()),
                Optional.empty(),
                Optional.empty(),
                WhenStaleBehavior.INLINE.name(),
                session.getTimeZoneKey().getZoneId().getId(),
                ImmutableMap.of(),
                ImmutableMap.of());
    }
}
