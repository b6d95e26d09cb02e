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
package io.openivm.state.record;

import com.google.common.collect.ImmutableList;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;

import java.util.List;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * What the query that a view had before it was replaced has left behind, for the first refresh of the new one to start from.
 *
 * @param snapshot holds the rows of the earlier query, under the schema that the view's table had then
 */
public record Inheritance(Frontier frontier, Optional<RecordedSnapshot> snapshot, List<StoredColumn> columns)
{
    public Inheritance
    {
        requireNonNull(frontier, "frontier is null");
        requireNonNull(snapshot, "snapshot is null");
        columns = ImmutableList.copyOf(columns);
    }

    /**
     * The view's table with its earlier columns, to read the snapshot from. Empty if that has expired.
     */
    public Optional<BaseTable> open(BaseTable view)
    {
        TableMetadata now = view.operations().current();
        return snapshot.filter(rows -> now.snapshot(rows.id()) != null && now.schemasById().containsKey(rows.schemaId())).map(rows -> {
            TableMetadata before = TableMetadata.buildFrom(now)
                    .setCurrentSchema(rows.schemaId())
                    .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
                    .setDefaultSortOrder(SortOrder.unsorted())
                    .setProperties(StoredColumn.toProperties(columns))
                    .build();
            return StoredView.readOnly(view, before);
        });
    }
}
