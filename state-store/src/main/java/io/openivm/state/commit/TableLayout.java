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
package io.openivm.state.commit;

import com.google.common.collect.ImmutableMap;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;

import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * How a table stores its rows.
 */
public record TableLayout(Schema schema, PartitionSpec spec, SortOrder sortOrder, Map<String, String> properties)
{
    public TableLayout
    {
        requireNonNull(schema, "schema is null");
        requireNonNull(spec, "spec is null");
        requireNonNull(sortOrder, "sortOrder is null");
        properties = ImmutableMap.copyOf(properties);
    }

    /**
     * The table with this layout and no current snapshot. A column keeps its field id if it keeps its name.
     */
    public TableMetadata replace(TableMetadata table)
    {
        return table.buildReplacement(schema, spec, sortOrder, table.location(), properties);
    }

    /**
     * Whether a table with these columns differs from this layout in nothing but its partitioning and sort order.
     */
    public boolean hasPropertiesOf(TableMetadata table)
    {
        TableMetadata replaced = replace(table);
        return replaced.formatVersion() == table.formatVersion() && replaced.properties().equals(table.properties());
    }

    /**
     * The table with its rows, and this partitioning and sort order for the files to come. It must have these columns.
     */
    TableMetadata evolve(TableMetadata table)
    {
        TableMetadata replaced = replace(table);
        return TableMetadata.buildFrom(table).setDefaultPartitionSpec(replaced.spec()).setDefaultSortOrder(replaced.sortOrder()).build();
    }
}
