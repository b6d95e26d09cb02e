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
package io.trino.plugin.openivm.engine;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.reader.MetadataReader;
import io.trino.plugin.base.metrics.FileFormatDataSourceStats;
import io.trino.plugin.hive.parquet.TrinoParquetDataSource;
import io.trino.plugin.iceberg.IcebergFileFormat;
import io.trino.plugin.iceberg.IcebergPageSourceProvider;
import io.trino.plugin.iceberg.IcebergTableCredentials;
import io.trino.plugin.iceberg.PartitionData;
import io.trino.plugin.iceberg.delete.DeleteManager;
import io.trino.spi.BlocksHashFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.NestedField;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_STORAGE_ERROR;
import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.MetadataColumns.ROW_POSITION;

/**
 * Reads the files of one scan with Trino's own readers.
 */
public final class FileReader
{
    private final IcebergPageSourceProvider provider;
    private final TableFileSystems fileSystems;
    private final TypeManager typeManager;
    private final Optional<BlocksHashFactory> blocksHashFactory;
    private final Executor executor;
    private final Queue<EqualityDeleteFiles> equalityDeletes = new ConcurrentLinkedQueue<>();

    /**
     * @param constants the columns that the file's partition fixes
     * @param pruning only skips row groups
     */
    public record Selection(
            Schema schema,
            Optional<String> nameMappingJson,
            List<FileColumn> columns,
            Map<NestedField, Optional<Object>> constants,
            TupleDomain<FileColumn> pruning) {}

    FileReader(
            IcebergPageSourceProvider provider,
            TableFileSystems fileSystems,
            TypeManager typeManager,
            Optional<BlocksHashFactory> blocksHashFactory,
            Executor executor)
    {
        this.executor = requireNonNull(executor, "executor is null");
        this.provider = requireNonNull(provider, "provider is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.blocksHashFactory = requireNonNull(blocksHashFactory, "blocksHashFactory is null");
    }

    /**
     * For the scans of the embedded connector itself.
     */
    public ConnectorPageSourceProvider embedded()
    {
        return provider;
    }

    /**
     * All rows, deleted ones included.
     */
    public ConnectorPageSource open(
            ConnectorSession session,
            ConnectorTableCredentials credentials,
            FileRange file,
            Selection selection,
            AggregatedMemoryContext memory)
    {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(selection.schema());
        selection.constants().keySet().forEach(column -> spec.identity(column.name()));
        return provider.createPageSource(
                session,
                Lists.transform(selection.columns(), FileColumn::handle),
                selection.schema(),
                spec.build(),
                new PartitionData(selection.constants().values().stream().map(value -> value.orElse(null)).toArray()),
                ImmutableList.of(),
                DynamicFilter.EMPTY,
                selection.pruning().transformKeys(FileColumn::handle),
                TupleDomain.all(),
                file.path(),
                file.start(),
                file.length(),
                file.fileSize(),
                file.recordCount(),
                file.format(),
                (IcebergTableCredentials) credentials,
                OptionalLong.of(file.sequenceNumber()),
                OptionalLong.empty(),
                selection.nameMappingJson().map(NameMappingParser::fromJson),
                memory,
                file.decryption());
    }

    /**
     * From the footer. Empty unless it is a plain Parquet file.
     */
    public Optional<RowRange> rowsOf(ConnectorSession session, ConnectorTableCredentials credentials, FileRange file)
    {
        if (file.format() != IcebergFileFormat.PARQUET || file.decryption().isPresent()) {
            return Optional.empty();
        }
        TrinoInputFile input = fileSystems.of(session, credentials).newInputFile(Location.of(file.path()), file.fileSize());
        try (ParquetDataSource source = new TrinoParquetDataSource(input, ParquetReaderOptions.defaultOptions(), new FileFormatDataSourceStats())) {
            List<BlockMetadata> groups = MetadataReader.readFooter(source, Optional.empty()).getBlocks(file.start(), file.length());
            if (groups.isEmpty()) {
                return Optional.of(new RowRange(0, 0, true));
            }
            long end = groups.getLast().fileRowCountOffset() + groups.getLast().rowCount();
            return Optional.of(new RowRange(groups.getFirst().fileRowCountOffset(), end, groups.size() == 1));
        }
        catch (IOException e) {
            throw new TrinoException(OPENIVM_STORAGE_ERROR, "Cannot read the footer of " + file.path(), e);
        }
    }

    public DeleteReader deleteReader(ConnectorSession session, ConnectorTableCredentials credentials, AggregatedMemoryContext memory)
    {
        return new DeleteReader(provider, session, fileSystems.of(session, credentials), typeManager, memory, executor);
    }

    public EqualityDeleteFiles equalityDeleteFiles(List<FileColumn> key, Schema schema)
    {
        FileColumn position = FileColumn.of(ROW_POSITION, typeManager);
        EqualityDeleteFiles files = new EqualityDeleteFiles(key, schema, position, () -> new DeleteManager(typeManager, blocksHashFactory));
        equalityDeletes.add(files);
        return files;
    }

    public long memoryUsage()
    {
        return provider.getMemoryUsage() + equalityDeletes.stream().mapToLong(EqualityDeleteFiles::memoryUsage).sum();
    }
}
