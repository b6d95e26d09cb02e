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
import io.trino.plugin.openivm.engine.DeleteFileHandle;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.engine.FileRange;
import io.trino.plugin.openivm.handle.PartitionValue;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

/**
 * The rows in a range of a data file that {@code deletes} leave and, unless there are none, that {@code selectors} remove.
 *
 * @param constants the columns that have one value in the whole file, by field id
 * @param schemaJson stands in for the schema of the scan
 * @param ordinal the place of the file among all files of its snapshot, where the scan needs it
 * @param only leaves out the rows at other positions
 * @param awaitedBounds if the worker should wait for a dynamic filter, which the coordinator could not, the file's values in its columns
 */
public record StorageSplit(
        FileRange file,
        Map<Integer, PartitionValue> constants,
        Optional<String> schemaJson,
        List<DeleteFileHandle> deletes,
        List<DeleteFileHandle> selectors,
        int rowWeight,
        int ordinal,
        Optional<Positions> only,
        Optional<TupleDomain<FileColumn>> awaitedBounds,
        SplitWeight splitWeight,
        Optional<String> affinityKey)
        implements ConnectorSplit
{
    private static final int INSTANCE_SIZE = instanceSize(StorageSplit.class);

    public StorageSplit
    {
        deletes = ImmutableList.copyOf(deletes);
        selectors = ImmutableList.copyOf(selectors);
    }

    public StorageSplit withOnly(Positions rows)
    {
        return new StorageSplit(
                file, constants, schemaJson, deletes, selectors, rowWeight, ordinal, Optional.of(rows), awaitedBounds, splitWeight, affinityKey);
    }

    @Override
    public SplitWeight getSplitWeight()
    {
        return splitWeight;
    }

    @Override
    public Optional<String> getAffinityKey()
    {
        return affinityKey;
    }

    @Override
    public long getRetainedSizeInBytes()
    {
        return INSTANCE_SIZE +
                estimatedSizeOf(file.path()) +
                estimatedSizeOf(schemaJson.orElse(null)) +
                estimatedSizeOf(only.map(Positions::base64).orElse(null)) +
                estimatedSizeOf(deletes, DeleteFileHandle::retainedBytes) +
                estimatedSizeOf(selectors, DeleteFileHandle::retainedBytes);
    }

    @Override
    public String toString()
    {
        return "%s [%s, +%s] weight %s".formatted(file.path(), file.start(), file.length(), rowWeight);
    }
}
