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
package io.trino.plugin.openivm.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.openivm.rules.spi.TableName;
import io.trino.spi.connector.CatalogSchemaName;

import java.util.List;
import java.util.Optional;

/**
 * What the coordinator shows of a query at {@link #PATH}, which is no part of its client protocol.
 */
public record QueryDetails(JsonNode json)
{
    public static final String PATH = "/v1/query";

    /**
     * The text of the query, or of the prepared statement that it executes.
     */
    public String statement()
    {
        return json.path(json.hasNonNull("preparedQuery") ? "preparedQuery" : "query").asText();
    }

    public Optional<String> catalog()
    {
        return Optional.ofNullable(json.path("session").path("catalog").textValue());
    }

    public Optional<String> schema()
    {
        return Optional.ofNullable(json.path("session").path("schema").textValue());
    }

    public List<CatalogSchemaName> path()
    {
        return json.path("session").path("path").path("path").valueStream()
                .map(element -> new CatalogSchemaName(element.path("catalogName").asText(), element.path("schemaName").asText()))
                .filter(element -> !element.getCatalogName().equals("system"))
                .toList();
    }

    /**
     * Whether the query read the relation, with no row filter and no column mask.
     */
    public boolean readsAllOf(TableName relation)
    {
        List<JsonNode> references = json.path("referencedTables").valueStream()
                .filter(table -> relation.equals(new TableName(table.path("catalog").asText(), table.path("schema").asText(), table.path("table").asText())))
                .toList();
        return !references.isEmpty() && references.stream().allMatch(table ->
                table.path("filters").isEmpty() && table.path("columns").valueStream().noneMatch(column -> column.hasNonNull("mask")));
    }
}
