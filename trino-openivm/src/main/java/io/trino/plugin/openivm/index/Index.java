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
import io.airlift.slice.Slices;
import io.trino.plugin.openivm.handle.PartitionValue;
import io.trino.plugin.openivm.keyfilter.Span;
import io.trino.plugin.openivm.scan.Positions;
import io.trino.plugin.openivm.scan.StorageSplit;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.TableProperties.DEFAULT_NAME_MAPPING;

/**
 * A copy of some columns of some data files, sorted by a key. Data files never change, so it is true of any snapshot that has them.
 *
 * @param schemaJson the copied columns as the table had them, and the origin of each row
 * @param files by ordinal
 * @param usedBy when each view last looked rows up in it
 */
public record Index(
        SchemaTableName source,
        String sourceUuid,
        int keyId,
        String schemaJson,
        Optional<String> nameMappingJson,
        List<CopiedFile> files,
        List<Piece> pieces,
        List<Use> usedBy)
{
    /**
     * What a lookup reads for each key, at the least.
     */
    static final int ROW_GROUP_ROWS = 4096;

    public Index
    {
        requireNonNull(source, "source is null");
        requireNonNull(sourceUuid, "sourceUuid is null");
        requireNonNull(schemaJson, "schemaJson is null");
        requireNonNull(nameMappingJson, "nameMappingJson is null");
        files = ImmutableList.copyOf(files);
        pieces = ImmutableList.copyOf(pieces);
        usedBy = ImmutableList.copyOf(usedBy);
    }

    /**
     * @param omitted the rows that were deleted at the time, if any. Those with no key are left out too, since no lookup wants them
     */
    public record CopiedFile(String path, long size, Map<Integer, PartitionValue> constants, Optional<Positions> omitted)
    {
        boolean isReadAs(StorageSplit split)
        {
            return size == split.file().fileSize() && constants.equals(split.constants()) && split.schemaJson().isEmpty();
        }
    }

    /**
     * One Parquet file, with the bounds of its keys in Base64.
     */
    public record Piece(String name, long size, long rows, String low, String high)
    {
        static Piece of(String name, long size, long rows, Span keys)
        {
            Base64.Encoder encoder = Base64.getEncoder();
            return new Piece(name, size, rows, encoder.encodeToString(keys.low().getBytes()), encoder.encodeToString(keys.high().getBytes()));
        }

        Span keys()
        {
            return new Span(Slices.wrappedBuffer(Base64.getDecoder().decode(low)), Slices.wrappedBuffer(Base64.getDecoder().decode(high)));
        }
    }

    public record Use(SchemaTableName view, long epochMillis) {}

    public long bytes()
    {
        return pieces.stream().mapToLong(Piece::size).sum();
    }

    /**
     * The key first.
     */
    public List<String> columnNames()
    {
        Stream<String> copied = columns().stream().map(NestedField::name);
        return Stream.concat(Stream.of(SchemaParser.fromJson(schemaJson).findColumnName(keyId)), copied).distinct().collect(toImmutableList());
    }

    List<NestedField> columns()
    {
        List<NestedField> all = SchemaParser.fromJson(schemaJson).columns();
        return all.subList(0, all.size() - 1);
    }

    /**
     * Whether it has the values that the table's files would give for these columns today.
     */
    boolean has(Table table, Set<Integer> columnIds)
    {
        List<NestedField> copied = columns();
        return nameMappingJson.equals(nameMappingOf(table))
                && columnIds.stream().map(table.schema()::findField).allMatch(column -> column != null && copied.contains(column.asOptional()));
    }

    Index withUses(Collection<Use> uses)
    {
        return new Index(source, sourceUuid, keyId, schemaJson, nameMappingJson, files, pieces, ImmutableList.copyOf(uses));
    }

    static Optional<String> nameMappingOf(Table table)
    {
        return Optional.ofNullable(table.properties().get(DEFAULT_NAME_MAPPING));
    }
}
