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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Insert;
import io.trino.sql.tree.NodeLocation;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * The rows to write to a stage.
 *
 * @param columns what the query's columns are written to: the stage's fields, then perhaps {@link Inputs#COPIES} and {@link Inputs#STORED_ROW}
 * @param sessionProperties the system session properties that the query's join order was chosen for
 */
public record StageStatement(Query query, List<String> columns, Map<String, String> sessionProperties)
{
    public StageStatement
    {
        requireNonNull(query, "query is null");
        columns = ImmutableList.copyOf(columns);
        sessionProperties = ImmutableMap.copyOf(sessionProperties);
    }

    public String insertInto(TableName target)
    {
        List<Identifier> names = columns.stream()
                .map(column -> new Identifier(column, true))
                .collect(toImmutableList());
        return SqlFormatter.formatSql(new Insert(new NodeLocation(1, 1), new Table(target.toQualifiedName()), Optional.of(names), query));
    }
}
