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
import com.google.common.collect.ImmutableMap;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * What the user declared.
 *
 * @param properties the view's properties, as text
 * @param sourceColumns the columns that each relation named by the query had when the view was created
 */
public record ViewDefinition(
        String sql,
        Optional<String> catalog,
        Optional<String> schema,
        List<PathElement> path,
        List<Column> columns,
        Optional<String> owner,
        Optional<String> comment,
        Optional<Duration> gracePeriod,
        String whenStale,
        String timeZone,
        Map<String, String> properties,
        Map<String, List<String>> sourceColumns)
{
    public ViewDefinition
    {
        requireNonNull(sql, "sql is null");
        requireNonNull(catalog, "catalog is null");
        requireNonNull(schema, "schema is null");
        path = ImmutableList.copyOf(path);
        columns = ImmutableList.copyOf(columns);
        requireNonNull(owner, "owner is null");
        requireNonNull(comment, "comment is null");
        requireNonNull(gracePeriod, "gracePeriod is null");
        requireNonNull(whenStale, "whenStale is null");
        requireNonNull(timeZone, "timeZone is null");
        properties = ImmutableMap.copyOf(properties);
        sourceColumns = ImmutableMap.copyOf(sourceColumns);
    }

    public ViewDefinition withOwner(Optional<String> owner)
    {
        return new ViewDefinition(sql, catalog, schema, path, columns, owner, comment, gracePeriod, whenStale, timeZone, properties, sourceColumns);
    }

    public ViewDefinition withColumns(List<Column> columns)
    {
        return new ViewDefinition(sql, catalog, schema, path, columns, owner, comment, gracePeriod, whenStale, timeZone, properties, sourceColumns);
    }

    public ViewDefinition withProperties(Map<String, String> properties)
    {
        return new ViewDefinition(sql, catalog, schema, path, columns, owner, comment, gracePeriod, whenStale, timeZone, properties, sourceColumns);
    }

    public record PathElement(String catalog, String schema) {}

    /**
     * @param type the id of a Trino type
     */
    public record Column(String name, String type, Optional<String> comment) {}
}
