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
package io.trino.plugin.openivm.upkeep;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.tree.Sql;
import io.openivm.state.record.StoredColumn;
import io.openivm.state.upkeep.DistinctCounts;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.StageAlias;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.spi.catalog.CatalogName;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.Table;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.types.Types;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;

/**
 * What upkeep has the engine do with the rows of a view's tables, as the view's owner.
 */
public class UpkeepStatements
{
    private static final String STAGE = "compaction";

    private final String catalogName;
    private final Grants grants;
    private final TrinoClient client;

    @Inject
    public UpkeepStatements(CatalogName catalogName, Grants grants, TrinoClient client)
    {
        this.catalogName = catalogName.toString();
        this.grants = requireNonNull(grants, "grants is null");
        this.client = requireNonNull(client, "client is null");
    }

    /**
     * Inserts every column of a version of the write's table, helpers included, into the write.
     */
    void copy(MaterializedView view, TableVersion version, StageWrite write, Cancellation cancellation)
    {
        StageAlias alias = new StageAlias(view.name(), STAGE);
        List<String> columns = StoredColumn.of(write.table().properties()).stream().map(StoredColumn::name).collect(toImmutableList());
        Query rows = select(Lists.transform(columns, QueryUtil::quotedIdentifier), alias, version);
        try (Grant grant = grants.open(view.name(), view.definition(), cancellation)) {
            grant.allowRead(alias.name(), write.table());
            grant.allowWrite(alias, write);
            client.execute(grant.context(), new StageStatement(rows, columns, ImmutableMap.of()).insertInto(alias.in(catalogName)));
        }
    }

    DistinctCounts countDistinct(MaterializedView view, long snapshotId, Cancellation cancellation)
    {
        BaseTable table = view.stored().table();
        List<Types.NestedField> fields = view.columnNames().stream()
                .map(table.schema().asStruct()::field)
                .filter(field -> field.type().isPrimitiveType())
                .collect(toImmutableList());
        List<Expression> aggregates = Stream.concat(fields.stream().map(UpkeepStatements::distinctValues), Stream.of(Sql.call("count")))
                .collect(toImmutableList());

        StageAlias alias = new StageAlias(view.name(), STAGE);
        try (Grant grant = grants.open(view.name(), view.definition(), cancellation)) {
            grant.allowRead(alias.name(), table);
            Query query = select(aggregates, alias, new TableVersion.Snapshot(OptionalLong.of(snapshotId)));
            List<Long> counts = client.execute(grant.context(), formatSql(query)).onlyRowOfLongs();
            Map<Integer, Long> values = IntStream.range(0, fields.size()).boxed().collect(toImmutableMap(index -> fields.get(index).fieldId(), counts::get));
            return new DistinctCounts(table.snapshot(snapshotId).sequenceNumber(), counts.getLast(), values);
        }
    }

    // Not every type that is stored as a primitive can be compared
    private static Expression distinctValues(Types.NestedField field)
    {
        Expression column = QueryUtil.quotedIdentifier(field.name());
        return Sql.call("approx_distinct", Sql.onlyIf(Sql.isNotNull(column), Sql.groupKeyOf(ImmutableList.of(column))));
    }

    private Query select(List<Expression> items, StageAlias alias, TableVersion version)
    {
        QueryPeriod period = new QueryPeriod(NOWHERE, QueryPeriod.RangeType.VERSION, Sql.string(version.text()));
        return QueryUtil.simpleQuery(QueryUtil.selectList(items), new Table(NOWHERE, alias.in(catalogName).toQualifiedName(), period, Optional.empty()));
    }
}
