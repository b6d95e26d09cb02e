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
package io.openivm.rules.cost;

import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.Expression;

import java.util.List;

/**
 * What the engine's operators cost for each row, in about microseconds of one core. Only their ratios matter:
 * each stage's own measurements set the scale.
 */
public final class Work
{
    /**
     * The share of a scan that a lookup cannot avoid, where the table is not ordered by the key: decoding the key.
     */
    public static final double KEY_SCAN_SHARE = 0.15;

    // A hash table with more groups than this no longer fits the processor's caches
    private static final double CACHED_GROUPS = 50_000;

    private Work() {}

    public static double scan(List<Column> columns)
    {
        return 0.01 + 0.015 * width(columns);
    }

    public static double evaluate(List<Expression> expressions)
    {
        return 0.03 * expressions.stream().filter(expression -> Expressions.asColumn(expression).isEmpty()).count();
    }

    /**
     * Telling whether a row belongs to one of some groups, where its scan could not.
     */
    public static double matchGroup()
    {
        return 0.3;
    }

    public static double probe()
    {
        return 0.06;
    }

    /**
     * For a row that goes into a join's hash table, or comes out of a join.
     */
    public static double copy(List<Column> columns)
    {
        return 0.05 + 0.02 * width(columns);
    }

    public static double group(List<Column> columns, double groups)
    {
        return groups <= CACHED_GROUPS ? 0.04 + 0.02 * width(columns) : net(columns);
    }

    /**
     * Grouping by whole rows, few of which are equal.
     */
    public static double net(List<Column> columns)
    {
        return 0.35 + 0.07 * width(columns);
    }

    public static double window(List<Column> columns)
    {
        return 0.7 + 0.05 * width(columns);
    }

    public static double write(List<Column> columns)
    {
        return 0.4 + 0.12 * width(columns);
    }

    /**
     * Finding a stored row by its identity, and recording its position as deleted.
     */
    public static double remove(List<Column> columns)
    {
        return 1.2 + 0.1 * width(columns);
    }

    // In values of eight bytes
    private static double width(List<Column> columns)
    {
        return columns.stream()
                .mapToDouble(column -> column.type().isNested() ? 6 : column.type().isOneOf("varchar", "char", "varbinary", "json") ? 2.5 : 1)
                .sum();
    }
}
