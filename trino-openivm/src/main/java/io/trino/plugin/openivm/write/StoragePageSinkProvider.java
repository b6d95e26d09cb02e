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
package io.trino.plugin.openivm.write;

import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.trino.plugin.openivm.engine.WriteTarget;
import io.trino.plugin.openivm.type.OrcTimestamps;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.plugin.openivm.engine.IcebergSession.maxPartitionsPerWriter;
import static io.trino.plugin.openivm.engine.IcebergValues.toTrinoType;
import static java.util.Objects.requireNonNull;

public class StoragePageSinkProvider
        implements ConnectorPageSinkProvider
{
    private static final long MAX_WAITING_BYTES = DataSize.of(64, MEGABYTE).toBytes();

    private final ConnectorPageSinkProvider delegate;
    private final TypeManager typeManager;

    @Inject
    public StoragePageSinkProvider(ConnectorPageSinkProvider delegate, TypeManager typeManager)
    {
        this.delegate = requireNonNull(delegate, "delegate is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorInsertTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id)
    {
        if (table instanceof InsertHandle insert) {
            Schema schema = insert.files().schema();
            DataFileSink files = new DataFileSink(
                    new Partitioner(PartitionSpecParser.fromJson(schema, insert.specJson()), typeManager),
                    targetOf(insert.files(), schema),
                    target -> delegate.createPageSink(transaction, session, target.insertHandle(), credentials, id),
                    maxPartitionsPerWriter(session),
                    MAX_WAITING_BYTES);
            return new StagePageSink(files, insert.columns());
        }
        return delegate.createPageSink(transaction, session, table, credentials, id);
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorOutputTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id)
    {
        return delegate.createPageSink(transaction, session, table, credentials, id);
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorTableExecuteHandle table,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id)
    {
        return delegate.createPageSink(transaction, session, table, credentials, id);
    }

    @Override
    public ConnectorMergeSink createMergeSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorMergeTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorPageSinkId id)
    {
        return delegate.createMergeSink(transaction, session, table, credentials, id);
    }

    private Function<Page, WriteTarget> targetOf(WriteTarget preferred, Schema schema)
    {
        List<Type> types = schema.columns().stream().map(column -> toTrinoType(column.type(), typeManager)).collect(toImmutableList());
        int[] atRisk = IntStream.range(0, types.size()).filter(channel -> preferred.usesOrc() && OrcTimestamps.occurIn(types.get(channel))).toArray();
        return page -> Arrays.stream(atRisk).anyMatch(channel -> OrcTimestamps.mayChange(types.get(channel), page.getBlock(channel)))
                ? preferred.withoutOrc()
                : preferred;
    }
}
