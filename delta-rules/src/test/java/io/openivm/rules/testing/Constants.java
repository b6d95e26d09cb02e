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
package io.openivm.rules.testing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Clock;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Row;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.Values;
import io.trino.sql.util.AstUtils;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static io.openivm.rules.tree.Plans.zip;
import static io.trino.sql.SqlFormatter.formatSql;

/**
 * Evaluates the cells of {@code VALUES}, each once for all tests, since planning a query takes most of a test's time.
 */
final class Constants
{
    private static final int MAX_CELLS_PER_QUERY = 100;
    private static final Map<String, Block> VALUES = new ConcurrentHashMap<>();

    private Constants() {}

    /**
     * Empty unless the query is a plain {@code VALUES} that reads no table and no clock.
     */
    static Optional<Rows> rows(Query query, List<ColumnMetadata> columns)
    {
        boolean varies = AstUtils.preOrder(query).anyMatch(node -> node instanceof Table || (node instanceof Expression part && Clock.isReadBy(part)));
        if (varies || !(query.getQueryBody() instanceof Values values)) {
            return Optional.empty();
        }
        List<List<String>> rows = Lists.transform(values.getRows(), row -> {
            List<Expression> cells = row instanceof Row fields ? Lists.transform(fields.getFields(), Row.Field::getExpression) : ImmutableList.of(row);
            checkArgument(cells.size() == columns.size(), "INSERT must give every column");
            return zip(cells, columns, (cell, column) -> "CAST(%s AS %s)".formatted(formatSql(cell), column.getType().getDisplayName()));
        });
        List<String> unknown = rows.stream().flatMap(List::stream).distinct().filter(cell -> !VALUES.containsKey(cell)).toList();
        for (List<String> cells : Lists.partition(unknown, MAX_CELLS_PER_QUERY)) {
            Page page = new Database().query("SELECT " + String.join(", ", cells)).page();
            IntStream.range(0, cells.size()).forEach(channel -> VALUES.put(cells.get(channel), page.getBlock(channel)));
        }
        return Optional.of(Rows.of(columns, rows.stream().map(row -> new Page(row.stream().map(VALUES::get).toArray(Block[]::new))).toList()));
    }
}
