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
package io.trino.plugin.openivm.upkeep;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.TableName;
import io.openivm.state.record.StoredColumn;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.refresh.ViewLocks;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.StageAlias;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.Table;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static java.util.Objects.requireNonNull;

/**
 * The steps that tidy the tables of one view, as its owner. None changes its rows.
 */
public class ViewUpkeep
{
    private static final String COMPACTION_STAGE = "compaction";

    private final ViewCatalogFactory catalogs;
    private final TableUpkeep upkeep;
    private final ConsumedSnapshots consumedSnapshots;
    private final ViewLocks locks;
    private final Grants grants;
    private final TrinoClient client;
    private final Clock clock;
    private final Duration snapshotRetention;
    private final Duration leftoverRetention;

    @Inject
    public ViewUpkeep(
            ViewCatalogFactory catalogs,
            TableUpkeep upkeep,
            ConsumedSnapshots consumedSnapshots,
            ViewLocks locks,
            Grants grants,
            TrinoClient client,
            Clock clock,
            BackgroundConfig config)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.upkeep = requireNonNull(upkeep, "upkeep is null");
        this.consumedSnapshots = requireNonNull(consumedSnapshots, "consumedSnapshots is null");
        this.locks = requireNonNull(locks, "locks is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.client = requireNonNull(client, "client is null");
        this.clock = requireNonNull(clock, "clock is null");
        this.snapshotRetention = config.getSnapshotRetention().toJavaTime();
        this.leftoverRetention = config.getLeftoverRetention().toJavaTime();
    }

    public void everything(MaterializedView view, Cancellation cancellation)
    {
        compact(view, cancellation);
        cancellation.throwIfCancelled();
        expire(view, cancellation);
        cancellation.throwIfCancelled();
        ViewCatalog catalog = catalogs.openAs(view.owner());
        upkeep.removeLeftovers(catalog.session(), catalog.iceberg(), view.name(), clock.instant().minus(leftoverRetention));
    }

    /**
     * What is worth doing after a few refreshes. Expiry lists the catalog, so it waits until it has a batch to remove.
     */
    void routine(MaterializedView view, Cancellation cancellation)
    {
        compact(view, cancellation);
        long overdue = clock.instant().minus(snapshotRetention.multipliedBy(5).dividedBy(4)).toEpochMilli();
        long expirable = Streams.stream(view.stored().table().snapshots()).filter(snapshot -> snapshot.timestampMillis() < overdue).count();
        if (expirable >= UpkeepQueue.REFRESHES_PER_BATCH) {
            expire(view, cancellation);
        }
    }

    // A refresh that raced with a compaction would have to start again
    private void compact(MaterializedView view, Cancellation cancellation)
    {
        locks.runLocked(view.name(), cancellation, () -> {
            ViewCatalog catalog = catalogs.openAs(view.owner());
            upkeep.compact(catalog.session(), catalog.iceberg(), view.name(), (version, write) -> copy(catalog, view, version, write, cancellation));
        });
    }

    private void expire(MaterializedView view, Cancellation cancellation)
    {
        Instant cutoff = clock.instant().minus(snapshotRetention);
        Set<Long> consumed = consumedSnapshots.of(view, cutoff);
        locks.runLocked(view.name(), cancellation, () -> {
            ViewCatalog catalog = catalogs.openAs(view.owner());
            upkeep.expire(catalog.session(), catalog.iceberg(), view.name(), cutoff, consumed);
        });
    }

    private void copy(ViewCatalog catalog, MaterializedView view, TableVersion version, StageWrite write, Cancellation cancellation)
    {
        StageAlias alias = new StageAlias(view.name(), COMPACTION_STAGE);
        TableName name = alias.in(catalog.name());
        List<String> columns = StoredColumn.of(write.table().properties()).stream().map(StoredColumn::name).collect(toImmutableList());
        Query rows = QueryUtil.simpleQuery(
                QueryUtil.selectList(columns.stream().<Expression>map(QueryUtil::quotedIdentifier).toList()),
                new Table(NOWHERE, name.toQualifiedName(), new QueryPeriod(NOWHERE, QueryPeriod.RangeType.VERSION, new StringLiteral(NOWHERE, version.text())), Optional.empty()));
        try (Grant grant = grants.open(view.name(), view.definition(), cancellation)) {
            grant.allowRead(alias.name(), write.table());
            grant.allowWrite(alias, write);
            client.execute(grant.context(), new StageStatement(rows, columns, ImmutableMap.of()).insertInto(name));
        }
    }
}
