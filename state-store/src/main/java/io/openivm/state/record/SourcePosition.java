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

import com.google.common.collect.ImmutableMap;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static java.util.Objects.requireNonNull;

/**
 * How far a view has consumed one source.
 *
 * @param ref the snapshot id, branch or tag that the query pins the table to
 * @param snapshotId empty if the table had no snapshot yet
 * @param columns the columns read, by name
 */
public record SourcePosition(
        String catalog,
        String schema,
        String table,
        Optional<String> ref,
        String tableUuid,
        OptionalLong snapshotId,
        Map<String, ColumnBinding> columns)
{
    public SourcePosition
    {
        requireNonNull(catalog, "catalog is null");
        requireNonNull(schema, "schema is null");
        requireNonNull(table, "table is null");
        requireNonNull(ref, "ref is null");
        requireNonNull(tableUuid, "tableUuid is null");
        requireNonNull(snapshotId, "snapshotId is null");
        columns = ImmutableMap.copyOf(columns);
    }

    public SourcePosition withCatalog(String name)
    {
        return new SourcePosition(name, schema, table, ref, tableUuid, snapshotId, columns);
    }
}
