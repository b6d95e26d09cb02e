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

import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slice;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.StoredColumn;
import io.trino.plugin.base.filter.UtcConstraintExtractor;
import io.trino.plugin.openivm.engine.IcebergSession;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.plugin.openivm.handle.FunctionHandle;
import io.trino.plugin.openivm.handle.OneWorker;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.StorageHandle;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.scan.SourceStatistics;
import io.trino.plugin.openivm.scan.VersionFiles;
import io.trino.plugin.openivm.write.InsertHandle;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.plugin.openivm.write.StageWriter;
import io.trino.plugin.openivm.write.WriteHandle;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorOutputMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTablePartitioning;
import io.trino.spi.connector.ConnectorTableProperties;
import io.trino.spi.connector.ConnectorWritableTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableFunctionApplicationResult;
import io.trino.spi.connector.WriterScalingOptions;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatistics;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.BaseTable;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

/**
 * Makes each {@link StorageHandle} of one transaction, and answers the engine's questions about it.
 */
public final class StorageMetadata
        implements ConnectorMetadata
{
    private final TypeManager typeManager;
    private final SourceStatistics statistics;
    private final VersionFiles files;
    private final StageWriter writer;
    private final Colocation colocation;
    private final Function<BaseTable, Supplier<BaseTable>> lender;
    private final AtomicInteger nextWriteId = new AtomicInteger();
    private final Map<Integer, StageWrite> writes = new ConcurrentHashMap<>();
    private final Map<ScanHandle, Boolean> knownEmpty = new ConcurrentHashMap<>();
    // Settled once, since the engine asks about a scan throughout planning
    private volatile Colocation.Scans colocated = Colocation.Scans.NONE;

    StorageMetadata(
            TypeManager typeManager,
            SourceStatistics statistics,
            VersionFiles files,
            StageWriter writer,
            Colocation colocation,
            Function<BaseTable, Supplier<BaseTable>> lender)
    {
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.statistics = requireNonNull(statistics, "statistics is null");
        this.files = requireNonNull(files, "files is null");
        this.writer = requireNonNull(writer, "writer is null");
        this.colocation = requireNonNull(colocation, "colocation is null");
        this.lender = requireNonNull(lender, "lender is null");
    }

    /**
     * The stored rows of a view for any reader: its own columns, and nothing else.
     */
    public ConnectorTableHandle viewHandle(SchemaTableName name, BaseTable table)
    {
        List<StorageColumn> columns = StorageColumn.of(table.schema(), table.properties(), false, typeManager);
        return new ScanHandle(name, lender.apply(table), new TableVersion.Snapshot(Snapshots.current(table)), columns);
    }

    /**
     * A version of a source, a view or a state table, with the weight of each row.
     *
     * @param withHelpers whether to show the helper columns of a stage, and the identity of its rows
     */
    public ConnectorTableHandle versionHandle(SchemaTableName name, BaseTable table, TableVersion version, boolean withHelpers)
    {
        version.snapshotIds().filter(id -> table.snapshot(id) == null).forEach(id -> {
            throw new TrinoException(INVALID_ARGUMENTS, "Snapshot %s of table %s does not exist, or has expired".formatted(id, name));
        });

        List<StorageColumn> columns = new ArrayList<>(StorageColumn.of(table.schema(), table.properties(), withHelpers, typeManager));
        if (columns.stream().anyMatch(column -> column.name().equals(StorageColumn.WEIGHT.name()))) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Table %s has a column named \"%s\", which a refresh needs for itself".formatted(name, StorageColumn.WEIGHT.name()));
        }
        columns.add(StorageColumn.WEIGHT);
        if (withHelpers && version instanceof TableVersion.Snapshot && !StoredColumn.of(table.properties()).isEmpty()) {
            columns.add(StorageColumn.STORED_ROW);
        }
        return new ScanHandle(name, lender.apply(table), version, columns);
    }

    /**
     * A table to insert into, with the stage's fields and the columns for copies and removals.
     */
    public ConnectorTableHandle writeHandle(SchemaTableName alias, StageWrite write)
    {
        int id = nextWriteId.getAndIncrement();
        writes.put(id, write);
        if (id == 0) {
            colocated = colocation.scansFor(write);
        }
        return new WriteHandle(alias, id);
    }

    @Override
    public SchemaTableName getTableName(ConnectorSession session, ConnectorTableHandle table)
    {
        return ((StorageHandle) table).name();
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle table)
    {
        return new ConnectorTableMetadata(getTableName(session, table), columns(table).stream().map(StorageColumn::toMetadata).collect(toImmutableList()));
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table)
    {
        return columns(table).stream().collect(toImmutableMap(StorageColumn::name, ColumnHandle.class::cast, (first, _) -> first));
    }

    @Override
    public ColumnMetadata getColumnMetadata(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        return ((StorageColumn) column).toMetadata();
    }

    @Override
    public Optional<ConnectorTableCredentials> getTableCredentials(ConnectorSession session, ConnectorTableHandle table)
    {
        if (table instanceof FunctionHandle) {
            return Optional.empty();
        }
        return credentials(table instanceof ScanHandle scan ? scan.table() : write(table).table());
    }

    @Override
    public Optional<TableFunctionApplicationResult<ConnectorTableHandle>> applyTableFunction(ConnectorSession session, ConnectorTableFunctionHandle handle)
    {
        FunctionHandle function = (FunctionHandle) handle;
        return Optional.of(new TableFunctionApplicationResult<>(function, ImmutableList.copyOf(function.columns())));
    }

    @Override
    public Optional<ConnectorTableCredentials> getTableCredentials(ConnectorSession session, ConnectorWritableTableHandle table)
    {
        return credentials(writes.get(((InsertHandle) table).id()).table());
    }

    @Override
    public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle table)
    {
        return table instanceof ScanHandle scan && IcebergSession.isStatisticsEnabled(session) ? statistics.of(scan) : TableStatistics.empty();
    }

    @Override
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(ConnectorSession session, ConnectorTableHandle table, Constraint constraint)
    {
        if (!(table instanceof ScanHandle scan)) {
            return Optional.empty();
        }
        // Iceberg's instants are read in UTC, which lets a predicate on their date or year prune. A view's may keep another zone
        boolean allInUtc = constraint.getAssignments().values().stream()
                .map(StorageColumn.class::cast)
                .noneMatch(column -> column.type() instanceof TimestampWithTimeZoneType && column.kind() != StorageColumn.Kind.PLAIN);
        TupleDomain<ColumnHandle> summary = allInUtc ? UtcConstraintExtractor.extractTupleDomain(constraint).tupleDomain() : constraint.getSummary();
        TupleDomain<StorageColumn> predicate = scan.predicate().intersect(summary
                .transformKeys(StorageColumn.class::cast)
                .filter((column, _) -> column.type().isOrderable() && !(column.type() instanceof ArrayType || column.type() instanceof RowType)));
        if (predicate.equals(scan.predicate())) {
            return Optional.empty();
        }
        return Optional.of(new ConstraintApplicationResult<>(scan.withPredicate(predicate), constraint.getSummary(), constraint.getExpression(), false));
    }

    @Override
    public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session,
            ConnectorTableHandle table,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments)
    {
        return table instanceof ScanHandle scan ? Projections.apply(scan, projections, assignments) : Optional.empty();
    }

    /**
     * Lets the engine drop a scan that can have no rows, with the branch of the plan that depends on it.
     */
    @Override
    public ConnectorTableProperties getTableProperties(ConnectorSession session, ConnectorTableHandle table)
    {
        if (table instanceof ScanHandle scan && knownEmpty.computeIfAbsent(scan, files::isKnownEmpty)) {
            return new ConnectorTableProperties(TupleDomain.none(), Optional.empty(), Optional.empty(), ImmutableList.of());
        }
        if (table instanceof ScanHandle scan && colocated.include(scan)) {
            ConnectorTablePartitioning oneBucket = new ConnectorTablePartitioning(new OneWorker(), ImmutableList.of());
            return new ConnectorTableProperties(TupleDomain.all(), Optional.of(oneBucket), Optional.empty(), ImmutableList.of());
        }
        return new ConnectorTableProperties();
    }

    @Override
    public Optional<ConnectorTableLayout> getInsertLayout(ConnectorSession session, ConnectorTableHandle table)
    {
        return colocated == Colocation.Scans.NONE
                ? writer.layout(write(table))
                : Optional.of(new ConnectorTableLayout(new OneWorker(), ImmutableList.of(), false));
    }

    @Override
    public WriterScalingOptions getInsertWriterScalingOptions(ConnectorSession session, ConnectorTableHandle table)
    {
        return WriterScalingOptions.ENABLED;
    }

    @Override
    public ConnectorInsertTableHandle beginInsert(ConnectorSession session, ConnectorTableHandle table, List<ColumnHandle> columns, RetryMode retryMode)
    {
        colocation.writeBegan(retryMode);
        StageWrite write = write(table);
        InsertHandle insert = writer.begin((WriteHandle) table, write);
        verify(insert.columns().equals(columns), "Unexpected columns: %s", columns);
        return insert;
    }

    /**
     * Commits nothing: the files go to the {@link StageWrite}.
     */
    @Override
    public Optional<ConnectorOutputMetadata> finishInsert(
            ConnectorSession session,
            ConnectorInsertTableHandle insert,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> computedStatistics)
    {
        writer.finish(session, writes.get(((InsertHandle) insert).id()), fragments);
        return Optional.empty();
    }

    private List<StorageColumn> columns(ConnectorTableHandle table)
    {
        return switch (table) {
            case ScanHandle scan -> scan.columns();
            case FunctionHandle function -> function.columns();
            default -> writer.columns(write(table));
        };
    }

    private StageWrite write(ConnectorTableHandle table)
    {
        if (!(table instanceof WriteHandle handle)) {
            throw new TrinoException(NOT_SUPPORTED, "Only a refresh can write to " + ((StorageHandle) table).name());
        }
        return writes.get(handle.id());
    }

    private static Optional<ConnectorTableCredentials> credentials(BaseTable table)
    {
        return Optional.of(TableFileSystems.credentialsOf(table));
    }
}
