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
package io.openivm.rules.spi;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.trino.sql.tree.Identifier;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * The text of a view, with the catalog and schema that its unqualified names resolve in.
 *
 * @param sourceColumns the columns that relations had when the view was created, by the text of their {@link TableName};
 *         and the type that a column had, by its {@link #typeKey}, if a {@code *} may stand for the fields of a struct in it
 */
public record ViewQuery(String sql, Optional<String> catalog, Optional<String> schema, Map<String, List<String>> sourceColumns)
{
    public ViewQuery
    {
        requireNonNull(sql, "sql is null");
        requireNonNull(catalog, "catalog is null");
        requireNonNull(schema, "schema is null");
        sourceColumns = ImmutableMap.copyOf(sourceColumns);
    }

    /**
     * Those columns of a relation that the text sees: none that was added since, so that {@code *} keeps its meaning.
     */
    public List<String> visibleColumns(TableName relation, List<String> columns)
    {
        return sourceColumns.getOrDefault(relation.toString(), columns).stream().filter(ImmutableSet.copyOf(columns)::contains).collect(toImmutableList());
    }

    public Optional<SqlType> originalType(TableName relation, String column)
    {
        return Optional.ofNullable(sourceColumns.get(typeKey(relation, column))).map(types -> new SqlType(types.getFirst()));
    }

    public static String typeKey(TableName relation, String column)
    {
        return relation + " " + new Identifier(column, true);
    }
}
