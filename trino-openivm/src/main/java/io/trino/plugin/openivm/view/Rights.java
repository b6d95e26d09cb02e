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
package io.trino.plugin.openivm.view;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.openivm.rules.spi.TableName;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Explain;
import io.trino.sql.tree.ExplainType;
import io.trino.sql.tree.Insert;
import io.trino.sql.tree.NullLiteral;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.RefreshMaterializedView;
import io.trino.sql.tree.Statement;
import io.trino.sql.tree.Table;
import org.apache.iceberg.BaseTable;

import java.util.Optional;

import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TYPE_MISMATCH;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;

/**
 * Asks the engine what a user may do, by having it analyze a statement in their name. Only procedures are given the access control.
 */
public class Rights
{
    private final ViewCatalogFactory catalogs;
    private final Grants grants;
    private final TrinoClient client;

    @Inject
    public Rights(ViewCatalogFactory catalogs, Grants grants, TrinoClient client)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.client = requireNonNull(client, "client is null");
    }

    public void checkCanRefresh(ConnectorSession session, SchemaTableName view)
    {
        ViewCatalog catalog = catalogs.open(session);
        ViewDefinition asCaller = catalog.get(view).definition().withOwner(Optional.of(session.getUser())).withProperties(ImmutableMap.of());
        TableName name = new TableName(catalog.name(), view.getSchemaName(), view.getTableName());
        try (Grant grant = grants.open(view, asCaller, new Cancellation())) {
            validate(grant, new RefreshMaterializedView(NOWHERE, new Table(name.toQualifiedName())));
        }
    }

    /**
     * Checks that the owner of a view may insert into one of its sources.
     */
    public void checkOwnerCanWrite(SchemaTableName view, ViewDefinition definition, TableName source, BaseTable table)
    {
        try (Grant grant = grants.open(view, definition, new Cancellation())) {
            // A materialized view is then a table, which the engine authorizes before it refuses
            grant.allowRead(new SchemaTableName(source.schema(), source.table()), table);
            Query row = QueryUtil.query(QueryUtil.values(QueryUtil.row(new NullLiteral(NOWHERE))));
            validate(grant, new Insert(NOWHERE, new Table(source.toQualifiedName()), Optional.empty(), row));
        }
        catch (TrinoException e) {
            // The engine finds these only once it has authorized the statement: the row does not fit, or the table is masked or a view's
            if (!Failures.hasCode(e, TYPE_MISMATCH, NOT_SUPPORTED)) {
                throw e;
            }
        }
    }

    private void validate(Grant grant, Statement statement)
    {
        client.execute(grant.context(), formatSql(new Explain(NOWHERE, statement, ImmutableList.of(new ExplainType(NOWHERE, ExplainType.Type.VALIDATE)))));
    }
}
