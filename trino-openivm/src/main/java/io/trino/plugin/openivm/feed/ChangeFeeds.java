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
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.openivm.state.diff.SchemaHistory;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.upkeep.ConsumerOffset;
import io.trino.plugin.openivm.handle.FunctionHandle;
import io.trino.plugin.openivm.handle.Loans;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.upkeep.SnapshotLeases;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.security.AccessDeniedException;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.types.Types;

import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.VIEW_IS_STALE;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Objects.requireNonNull;

/**
 * Settles which rows of a relation's history a caller gets, and keeps the offsets of consumers.
 */
public class ChangeFeeds
{
    private static final StorageColumn WEIGHT = FunctionHandle.column(StorageColumn.WEIGHT.name(), BIGINT);
    private static final StorageColumn SNAPSHOT = FunctionHandle.column("$snapshot", BIGINT);

    private final ViewCatalogFactory catalogs;
    private final NetChanges netChanges;
    private final SnapshotLeases leases;
    private final Loans loans;
    private final TypeManager typeManager;
    private final Clock clock;

    public record Range(Optional<Long> from, Optional<Long> to, Optional<String> consumer) {}

    @Inject
    public ChangeFeeds(ViewCatalogFactory catalogs, NetChanges netChanges, SnapshotLeases leases, Loans loans, TypeManager typeManager, Clock clock)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.netChanges = requireNonNull(netChanges, "netChanges is null");
        this.leases = requireNonNull(leases, "leases is null");
        this.loans = requireNonNull(loans, "loans is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.clock = requireNonNull(clock, "clock is null");
    }

    public TableFunctionAnalysis changes(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            ConnectorAccessControl accessControl,
            SchemaTableName name,
            Range range)
    {
        FeedSource source = FeedSource.open(catalogs.open(session), accessControl, name);
        List<StorageColumn> columns = StorageColumn.of(source.table().schema(), source.table().properties(), false, typeManager);
        Set<String> denied = deniedColumns(accessControl, name, Lists.transform(columns, StorageColumn::name));
        List<StorageColumn> readable = columns.stream().filter(column -> !denied.contains(column.name())).collect(toImmutableList());

        TableVersion.Changes version = resolve(source, range, session.getUser());
        checkColumns(source, version, readable);
        // The reader will come back to acknowledge it, or to go on from it
        String reader = "changes for %s %s".formatted(session.getUser(), range.consumer().orElse(""));
        version.snapshotIds().forEach(id -> leases.hold(reader, source.table().uuid(), id));

        List<StorageColumn> output = ImmutableList.<StorageColumn>builder()
                .addAll(Lists.transform(columns, column -> FunctionHandle.column(column.name(), column.type())))
                .add(WEIGHT, SNAPSHOT)
                .build();
        Supplier<FeedSource> lent = loans.lend(transaction, source);
        return new FunctionHandle(name, output, denied).toAnalysis(() -> netChanges.read(session, lent.get(), version, readable));
    }

    /**
     * A reader of the relation may be a consumer. To move the offset of another user takes the right to write the relation.
     *
     * @param snapshot empty to forget the consumer
     */
    public void acknowledge(ConnectorSession session, ConnectorAccessControl accessControl, SchemaTableName name, String consumer, Optional<Long> snapshot)
    {
        FeedSource source = FeedSource.open(catalogs.open(session), accessControl, name);
        ConsumerOffset.update(source.table(), consumer, earlier -> {
            if (earlier.filter(offset -> offset.isOfAnother(session.getUser())).isPresent()) {
                source.view().ifPresentOrElse(
                        _ -> accessControl.checkCanRefreshMaterializedView(null, name),
                        () -> accessControl.checkCanInsertIntoTable(null, name, Optional.empty()));
            }
            ConsumerOffset.Receipt receipt = new ConsumerOffset.Receipt(session.getUser(), clock.millis());
            return snapshot.map(id -> new ConsumerOffset(consumer, source.resolveNamed(id), Optional.of(receipt)));
        });
    }

    private static TableVersion.Changes resolve(FeedSource source, Range range, String user)
    {
        Optional<ConsumerOffset> offset = range.consumer().flatMap(consumer -> ConsumerOffset.find(source.table(), consumer));
        boolean hasStart = range.from().isPresent() || offset.isPresent();
        // Its empty table would pass for the deletion of every row
        if (hasStart && range.to().isEmpty() && source.view().filter(view -> view.frontier().isEmpty()).isPresent()) {
            throw new TrinoException(VIEW_IS_STALE, "Materialized view '%s' has no stored rows until its next refresh".formatted(source.name()));
        }
        // Whoever acknowledged a snapshot could read it then
        Optional<Long> from = range.from().map(source::resolveNamed)
                .or(() -> offset.map(found -> found.isOfAnother(user) ? source.resolveNamed(found.snapshotId()) : source.resolve(found.snapshotId())));
        return new TableVersion.Changes(
                from.map(OptionalLong::of).orElse(OptionalLong.empty()),
                range.to().map(id -> OptionalLong.of(source.resolveNamed(id))).orElseGet(() -> Snapshots.current(source.table())));
    }

    private static Set<String> deniedColumns(ConnectorAccessControl accessControl, SchemaTableName name, List<String> columns)
    {
        if (maySelect(accessControl, name, ImmutableSet.copyOf(columns))) {
            return ImmutableSet.of();
        }
        Set<String> denied = columns.stream().filter(column -> !maySelect(accessControl, name, ImmutableSet.of(column))).collect(toImmutableSet());
        if (denied.containsAll(columns)) {
            AccessDeniedException.denySelectColumns(name.toString(), denied);
        }
        return denied;
    }

    private static boolean maySelect(ConnectorAccessControl accessControl, SchemaTableName name, Set<String> columns)
    {
        try {
            accessControl.checkCanSelectFromColumns(null, name, Optional.empty(), columns);
            return true;
        }
        catch (AccessDeniedException _) {
            return false;
        }
    }

    private static void checkColumns(FeedSource source, TableVersion version, List<StorageColumn> columns)
    {
        for (StorageColumn column : columns) {
            if (column.name().equals(WEIGHT.name()) || column.name().equals(SNAPSHOT.name())) {
                throw new TrinoException(NOT_SUPPORTED, "It has a column named \"%s\", which a change feed needs for itself".formatted(column.name()));
            }
            Types.NestedField field = source.table().schema().findField(column.fields().getFirst().id());
            if (!version.snapshotIds().allMatch(id -> SchemaHistory.hasTypeIn(source.table(), id, field))) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "Column %s of %s had another type in this range. To start again from all rows, forget the consumer and give no from_snapshot"
                                .formatted(column.name(), source.name()));
            }
        }
    }
}
