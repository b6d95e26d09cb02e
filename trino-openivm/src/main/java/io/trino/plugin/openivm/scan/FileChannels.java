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
package io.trino.plugin.openivm.scan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.StoredRow;
import io.trino.plugin.openivm.type.ColumnCodec;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.types.Types;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.MetadataColumns.ROW_POSITION;

/**
 * Collects the Iceberg columns to read from a file, and tells how the engine's columns come from them.
 */
final class FileChannels
{
    private final List<FileColumn> fields = new ArrayList<>();
    private final TypeManager typeManager;

    FileChannels(TypeManager typeManager)
    {
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
    }

    List<FileColumn> fields()
    {
        return ImmutableList.copyOf(fields);
    }

    int channel(Types.NestedField field)
    {
        return channel(FileColumn.of(field, typeManager));
    }

    int positionChannel()
    {
        return channel(ROW_POSITION);
    }

    /**
     * Negative if nothing has asked for positions.
     */
    int positionChannelIfRead()
    {
        return Iterables.indexOf(fields, field -> field.id() == ROW_POSITION.fieldId());
    }

    Function<SourcePage, Block> reader(StorageColumn column, StorageSplit split)
    {
        List<Integer> channels = column.fields().stream().map(this::channel).collect(toImmutableList());
        return switch (column.kind()) {
            case PLAIN -> page -> page.getBlock(channels.getFirst());
            case ENCODED -> {
                ColumnCodec codec = new ColumnCodec(column.type());
                yield page -> codec.decode(channels.stream().map(page::getBlock).collect(toImmutableList()));
            }
            case WEIGHT -> {
                Block weight = writeNativeValue(BIGINT, (long) split.rowWeight());
                yield page -> RunLengthEncodedBlock.create(weight, page.getPositionCount());
            }
            case STORED_ROW -> {
                verify(split.ordinal() >= 0, "File has no ordinal: %s", split.file().path());
                int channel = positionChannel();
                yield page -> storedRows(split.ordinal(), page.getBlock(channel));
            }
            case COPIES -> throw new IllegalArgumentException("Column cannot be read: " + column);
        };
    }

    int channel(FileColumn field)
    {
        if (!fields.contains(field)) {
            fields.add(field);
        }
        return fields.indexOf(field);
    }

    private static Block storedRows(int file, Block positions)
    {
        long[] rows = new long[positions.getPositionCount()];
        Arrays.setAll(rows, i -> StoredRow.of(file, toIntExact(BIGINT.getLong(positions, i))));
        return new LongArrayBlock(rows.length, Optional.empty(), rows);
    }
}
