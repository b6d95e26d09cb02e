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
import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.engine.FileRange;
import io.trino.plugin.openivm.handle.StoredRow;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;
import org.apache.iceberg.types.Types;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

/**
 * A file with copies of the rows of many data files, each of which names its {@link #ORIGIN}.
 *
 * @param files the ordinals of the data files whose rows are wanted
 * @param withDeletes the splits of those that have deletes, by ordinal
 */
public record IndexSplit(FileRange file, String schemaJson, Positions files, Map<Integer, List<StorageSplit>> withDeletes)
        implements ConnectorSplit
{
    /**
     * A {@link StoredRow}. Its id is above those of any table's columns, and below those that Iceberg reserves.
     */
    public static final Types.NestedField ORIGIN = Types.NestedField.optional(2_000_000_000, "_ivm_origin", Types.LongType.get());

    public IndexSplit
    {
        withDeletes = ImmutableMap.copyOf(withDeletes);
    }

    StorageSplit copies()
    {
        return new StorageSplit(
                file,
                ImmutableMap.of(),
                Optional.of(schemaJson),
                ImmutableList.of(),
                ImmutableList.of(),
                1,
                -1,
                Optional.empty(),
                Optional.empty(),
                SplitWeight.standard(),
                Optional.empty());
    }

    @Override
    public long getRetainedSizeInBytes()
    {
        long ofDeletes = withDeletes.values().stream().flatMap(List::stream).mapToLong(StorageSplit::getRetainedSizeInBytes).sum();
        return estimatedSizeOf(file.path()) + estimatedSizeOf(schemaJson) + estimatedSizeOf(files.base64()) + ofDeletes;
    }

    @Override
    public String toString()
    {
        return file.path();
    }
}
