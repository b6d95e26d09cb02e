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
import io.airlift.concurrent.BoundedExecutor;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInput;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergPageSourceProvider;
import io.trino.plugin.iceberg.delete.DeleteFile;
import io.trino.plugin.iceberg.delete.DeletionVector;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.concurrent.MoreFutures.getFutureValue;
import static io.trino.plugin.iceberg.IcebergErrorCode.ICEBERG_CANNOT_OPEN_SPLIT;
import static io.trino.plugin.iceberg.delete.PositionDeleteReader.readPositionDeletes;
import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.supplyAsync;

/**
 * Opens delete files with Trino's own readers.
 */
public final class DeleteReader
{
    private static final int MAX_REQUESTS = 16;

    private final IcebergPageSourceProvider provider;
    private final ConnectorSession session;
    private final TrinoFileSystem fileSystem;
    private final TypeManager typeManager;
    private final AggregatedMemoryContext memory;
    private final Executor executor;

    DeleteReader(
            IcebergPageSourceProvider provider,
            ConnectorSession session,
            TrinoFileSystem fileSystem,
            TypeManager typeManager,
            AggregatedMemoryContext memory,
            Executor executor)
    {
        this.provider = requireNonNull(provider, "provider is null");
        this.session = requireNonNull(session, "session is null");
        this.fileSystem = requireNonNull(fileSystem, "fileSystem is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.memory = requireNonNull(memory, "memory is null");
        this.executor = requireNonNull(executor, "executor is null");
    }

    /**
     * Reads several files at a time. Each is small, and costs a request.
     */
    public <T> List<T> atOnce(List<DeleteFileHandle> deletes, Function<DeleteFileHandle, T> read)
    {
        if (deletes.size() < 2) {
            return deletes.stream().map(read).collect(toImmutableList());
        }
        Executor bounded = new BoundedExecutor(executor, MAX_REQUESTS);
        List<CompletableFuture<T>> reads = deletes.stream()
                .map(delete -> supplyAsync(() -> inPlugin(delete, read), bounded))
                .collect(toImmutableList());
        return reads.stream().map(future -> getFutureValue(future)).collect(toImmutableList());
    }

    private static <T> T inPlugin(DeleteFileHandle delete, Function<DeleteFileHandle, T> read)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(DeleteReader.class.getClassLoader())) {
            return read.apply(delete);
        }
    }

    List<Page> rows(DeleteFileHandle delete, List<FileColumn> columns)
    {
        try (ConnectorPageSource source = openDeletes(delete.file(), Lists.transform(columns, FileColumn::handle), TupleDomain.all())) {
            return Pages.of(source).collect(toImmutableList());
        }
        catch (IOException e) {
            throw new TrinoException(ICEBERG_CANNOT_OPEN_SPLIT, "Failed to read delete file: " + delete.path(), e);
        }
    }

    private ConnectorPageSource openDeletes(DeleteFile delete, List<IcebergColumnHandle> columns, TupleDomain<IcebergColumnHandle> predicate)
    {
        return provider.openDeleteFile(session, fileSystem, delete, columns, predicate, memory.newAggregatedMemoryContext());
    }

    /**
     * The positions of a data file that a position delete file or a deletion vector removes.
     */
    public RoaringBitmap positions(String dataFile, DeleteFileHandle handle)
    {
        DeleteFile delete = handle.file();
        Optional<DeletionVector> vector = delete.isDeletionVector()
                ? readVector(delete)
                : readPositionDeletes(dataFile, ImmutableList.of(delete), OptionalLong.empty(), OptionalLong.empty(), this::openDeletes, typeManager);
        RoaringBitmap positions = new RoaringBitmap();
        vector.ifPresent(rows -> rows.forEachDeletedRow(position -> positions.add(toIntExact(position))));
        positions.runOptimize();
        return positions;
    }

    DeletionVector vector(DeleteFile delete)
    {
        return readVector(delete).orElseThrow();
    }

    private Optional<DeletionVector> readVector(DeleteFile delete)
    {
        try (TrinoInput input = fileSystem.newInputFile(Location.of(delete.path()), delete.fileSizeInBytes()).newInput()) {
            return DeletionVector.builder()
                    .deserialize(input.readFully(delete.contentOffset().orElseThrow(), delete.contentSizeInBytes().orElseThrow()))
                    .build();
        }
        catch (IOException e) {
            throw new TrinoException(ICEBERG_CANNOT_OPEN_SPLIT, "Failed to read deletion vector: " + delete.path(), e);
        }
    }
}
