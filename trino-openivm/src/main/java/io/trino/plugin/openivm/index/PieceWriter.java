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
package io.trino.plugin.openivm.index;

import com.google.common.collect.ImmutableList;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.openivm.engine.ParquetFile;
import io.trino.plugin.openivm.index.Index.Piece;
import io.trino.plugin.openivm.keyfilter.KeySet;
import io.trino.plugin.openivm.keyfilter.Span;
import io.trino.spi.Page;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

/**
 * Cuts sorted rows, whose last column is the key, into files that are quick to open.
 */
final class PieceWriter
{
    private static final long MAX_ROWS = 256L * Index.ROW_GROUP_ROWS;
    private static final long MAX_BYTES = 64L * 1024 * 1024;

    private final TrinoFileSystem fileSystem;
    private final Location directory;
    private final Function<Location, ParquetFile> creator;
    private final KeySet keys;
    private final long allowedBytes;
    private final List<Piece> pieces = new ArrayList<>();

    private Optional<Open> open = Optional.empty();
    private long bytes;

    private record Open(ParquetFile file, long rows, Span keys) {}

    /**
     * @param keys any of the key's type
     */
    PieceWriter(TrinoFileSystem fileSystem, Location directory, Function<Location, ParquetFile> creator, KeySet keys, long allowedBytes)
    {
        this.fileSystem = requireNonNull(fileSystem, "fileSystem is null");
        this.directory = requireNonNull(directory, "directory is null");
        this.creator = requireNonNull(creator, "creator is null");
        this.keys = requireNonNull(keys, "keys is null");
        this.allowedBytes = allowedBytes;
    }

    void append(Page page)
    {
        Span span = keys.spanOf(page.getBlock(page.getChannelCount() - 1)).orElseThrow();
        Open before = open.orElseGet(() -> new Open(creator.apply(nextLocation()), 0, span));
        Open after = new Open(before.file(), before.rows() + page.getPositionCount(), before.keys().union(span));
        open = Optional.of(after);
        after.file().append(page);
        if (after.rows() >= MAX_ROWS || after.file().estimatedBytes() >= MAX_BYTES) {
            close(after);
        }
    }

    List<Piece> finish()
    {
        open.ifPresent(this::close);
        return ImmutableList.copyOf(pieces);
    }

    void abort()
    {
        open.ifPresent(piece -> piece.file().abort());
    }

    private void close(Open piece)
    {
        open = Optional.empty();
        piece.file().finish();
        try {
            long size = fileSystem.newInputFile(nextLocation()).length();
            pieces.add(Piece.of(nextLocation().fileName(), size, piece.rows(), piece.keys()));
            bytes += size;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        checkState(bytes <= allowedBytes, "It is larger than the %s bytes that are left of openivm.indexes.max-size", allowedBytes);
    }

    private Location nextLocation()
    {
        return directory.appendPath(pieces.size() + ".parquet");
    }
}
