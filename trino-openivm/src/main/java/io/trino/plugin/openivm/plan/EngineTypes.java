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
package io.trino.plugin.openivm.plan;

import com.google.common.cache.Cache;
import com.google.inject.Inject;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.SqlType;
import io.trino.cache.EvictableCacheBuilder;
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.sql.tree.DescribeOutput;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.NodeLocation;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.TableFunctionInvocation;

import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static io.trino.sql.SqlFormatter.formatSql;
import static io.trino.sql.util.AstUtils.preOrder;
import static java.util.Objects.requireNonNull;

/**
 * Asks the engine for the columns of queries.
 */
public class EngineTypes
{
    private static final long CACHED_CHARACTERS = 8_000_000;

    private final TrinoClient client;
    private final EngineFunctions functions;
    private final Cache<String, List<Field>> cache = EvictableCacheBuilder.newBuilder()
            .maximumWeight(CACHED_CHARACTERS)
            .weigher((String sql, List<Field> _) -> sql.length())
            .build();

    @Inject
    public EngineTypes(TrinoClient client, EngineFunctions functions)
    {
        this.client = requireNonNull(client, "client is null");
        this.functions = requireNonNull(functions, "functions is null");
    }

    List<Field> describe(StatementContext context, Query query)
    {
        String sql = formatSql(new DescribeOutput(new NodeLocation(1, 1), query));
        if (!isSelfContained(context, query)) {
            return execute(context, sql);
        }
        List<Field> cached = cache.getIfPresent(sql);
        if (cached != null) {
            return cached;
        }
        // Not loaded inside the cache, where one caller's cancellation would fail another
        List<Field> fields = execute(context, sql);
        return uncheckedCacheGet(cache, sql, () -> fields);
    }

    private boolean isSelfContained(StatementContext context, Query query)
    {
        return preOrder(query).allMatch(node -> switch (node) {
            case Table _, TableFunctionInvocation _ -> false;
            case FunctionCall call -> functions.isBuiltin(context, call.getName());
            default -> true;
        });
    }

    private List<Field> execute(StatementContext context, String sql)
    {
        // The columns are name, catalog, schema, table and type
        return client.execute(context, sql).rows().stream()
                .map(row -> new Field((String) row.get(0), new SqlType((String) row.get(4))))
                .collect(toImmutableList());
    }
}
