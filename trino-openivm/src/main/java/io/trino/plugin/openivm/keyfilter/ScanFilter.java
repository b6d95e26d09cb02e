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
package io.trino.plugin.openivm.keyfilter;

import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.predicate.TupleDomain;

import java.util.Map;

/**
 * The predicate and the dynamic filters of a scan, in terms of Iceberg's columns.
 *
 * @param pruning admits at least the rows that the scan needs, in few enough ranges to test row groups by
 * @param keys the dynamic filters to test rows by
 */
public record ScanFilter(TupleDomain<FileColumn> pruning, Map<FileColumn, KeySet> keys)
{
    public static final ScanFilter NONE = new ScanFilter(TupleDomain.all(), ImmutableMap.of());

    public static ScanFilter of(TupleDomain<StorageColumn> predicate, TupleDomain<? extends ColumnHandle> dynamicFilter)
    {
        TupleDomain<FileColumn> pruning = StorageColumn.toStorage(predicate.intersect(dynamicFilter.transformKeys(StorageColumn.class::cast)));
        ImmutableMap.Builder<FileColumn, KeySet> keys = ImmutableMap.builder();
        StorageColumn.toStorage(dynamicFilter).getDomains().orElse(ImmutableMap.of())
                .forEach((column, domain) -> KeySet.of(domain).ifPresent(values -> keys.put(column, values)));
        return new ScanFilter(Domains.coarsen(pruning), keys.buildOrThrow());
    }
}
