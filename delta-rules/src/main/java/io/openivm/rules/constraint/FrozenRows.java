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
package io.openivm.rules.constraint;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * Where a view that is written anew takes its frozen rows from.
 */
public sealed interface FrozenRows
{
    /**
     * It has none yet, so its query gives them.
     */
    record Computed()
            implements FrozenRows {}

    /**
     * The previous version of its own table.
     *
     * @param retyped the columns that had another type then
     */
    record Stored(Set<String> retyped)
            implements FrozenRows
    {
        public Stored
        {
            retyped = ImmutableSet.copyOf(retyped);
        }
    }

    record Backfilled(TableName table)
            implements FrozenRows
    {
        /**
         * A query that the engine accepts if the table has these columns, in types that compare with theirs.
         */
        public Query probe(List<Field> fields)
        {
            return Subqueries.printAlone(rows(Subqueries.columnsFor(fields)));
        }

        Plan rows(Map<String, Column> columns)
        {
            return read(new Input.External(table, Optional.empty()), columns, columns.keySet());
        }
    }

    /**
     * The rows of a table in the types of these columns. It fails on a value that this would change.
     */
    static Plan read(Input input, Map<String, Column> columns, Set<String> retyped)
    {
        Map<String, Column> read = ImmutableMap.copyOf(Maps.transformValues(columns, Column::copy));
        return new Plan.Project(Subqueries.scan(input, Version.PREVIOUS, read), columns.entrySet().stream()
                .map(column -> {
                    Expression value = read.get(column.getKey()).ref();
                    Column result = column.getValue();
                    return new Assignment(result, retyped.contains(column.getKey()) ? exactly(value, column.getKey(), result.type()) : value);
                })
                .collect(toImmutableList()));
    }

    private static Expression exactly(Expression value, String name, SqlType type)
    {
        Expression converted = Sql.cast(value, type);
        // Tables hold these as bytes, and they have no equality
        if (type.isOneOf("hyperloglog", "p4hyperloglog", "qdigest", "tdigest", "setdigest")) {
            return converted;
        }
        Expression failure = Sql.call("fail", Sql.string("A frozen value of column %s does not fit its type %s".formatted(name, type)));
        return Sql.ifElse(Sql.notDistinct(converted, value), converted, failure);
    }
}
