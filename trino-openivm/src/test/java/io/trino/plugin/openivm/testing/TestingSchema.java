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
package io.trino.plugin.openivm.testing;

import io.openivm.state.record.StoredView;
import io.trino.Session;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.server.BasicQueryInfo;
import io.trino.spi.QueryId;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.Identity;
import io.trino.testing.MaterializedResult;
import io.trino.testing.assertions.TrinoExceptionAssert;

import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;

/**
 * A new schema on the shared Trino, and a session in it. Names of views are given as they are stored, without quotes.
 */
public final class TestingSchema
        implements AutoCloseable
{
    private final TestingOpenIvm trino;
    private final Session session;

    private TestingSchema(TestingOpenIvm trino, Session session)
    {
        this.trino = trino;
        this.session = session;
    }

    public static TestingSchema create()
    {
        return create(TestingOpenIvm.shared());
    }

    public static TestingSchema create(TestingOpenIvm trino)
    {
        TestingSchema schema = new TestingSchema(trino, Session.builder(trino.queryRunner().getDefaultSession()).setSchema("test_" + randomNameSuffix()).build());
        schema.execute("CREATE SCHEMA " + schema.name());
        return schema;
    }

    public TestingOpenIvm trino()
    {
        return trino;
    }

    public Session session()
    {
        return session;
    }

    public String name()
    {
        return session.getSchema().orElseThrow();
    }

    public SchemaTableName nameOf(String relation)
    {
        return new SchemaTableName(name(), relation);
    }

    /**
     * The same schema in another session.
     */
    public TestingSchema with(UnaryOperator<Session.SessionBuilder> change)
    {
        return new TestingSchema(trino, change.apply(Session.builder(session)).build());
    }

    public TestingSchema asUser(String user)
    {
        return with(builder -> builder.setIdentity(Identity.ofUser(user)).setOriginalIdentity(Identity.ofUser(user)));
    }

    public TestingSchema inCatalog(String catalog)
    {
        return with(builder -> builder.setCatalog(catalog));
    }

    public void execute(String... statements)
    {
        Stream.of(statements).forEach(this::query);
    }

    /**
     * Runs a statement, in which {@code ${schema}} stands for the name of this schema.
     */
    public MaterializedResult query(String sql)
    {
        return trino.queryRunner().execute(session, sql.replace("${schema}", name()));
    }

    public Object value(String sql)
    {
        return query(sql).getOnlyValue();
    }

    public List<Object> column(String sql)
    {
        return query(sql).getOnlyColumn().toList();
    }

    public TrinoExceptionAssert assertFails(String sql)
    {
        return assertTrinoExceptionThrownBy(() -> query(sql));
    }

    public void assertSameRows(String actual, String expected)
    {
        Bags.assertSameBag(actual + " differs from " + expected, query(actual), query(expected));
    }

    public RefreshResult refresh(String view)
    {
        execute("CALL system.refresh(%s)".formatted(argumentFor(view)));
        return trino.refreshes().lastResult(nameOf(view));
    }

    public RefreshResult refresh(String view, String mode)
    {
        execute("CALL system.refresh(view => %s, mode => '%s')".formatted(argumentFor(view), mode));
        return trino.refreshes().lastResult(nameOf(view));
    }

    /**
     * Refreshes a view and compares it with its query.
     */
    public RefreshResult check(String view)
    {
        RefreshResult result = refresh(view);
        assertMatchesQuery(view);
        return result;
    }

    public RefreshResult checkIncremental(String view)
    {
        RefreshResult result = refresh(view, "incremental");
        assertMatchesQuery(view);
        return result;
    }

    /**
     * Compares the stored rows of a view with its query. The view must not be one that a read would inline.
     */
    public void assertMatchesQuery(String view)
    {
        String definition = (String) value(describe("definition", view));
        Bags.assertSameBag("Materialized view %s differs from its query %s".formatted(view, definition), query("SELECT * FROM " + quote(view)), query(definition));
    }

    public String freshness(String view)
    {
        return (String) value(describe("freshness", view));
    }

    public StoredView stored(String view)
    {
        return StoredView.of(new ForeignWriter(this, view).table()).orElseThrow();
    }

    /**
     * The statements that were sent on behalf of a view during an action, those that compile it included.
     */
    public List<BasicQueryInfo> statementsDuring(String view, Runnable action)
    {
        Set<QueryId> earlier = trino.statementsFor(nameOf(view)).stream().map(BasicQueryInfo::getQueryId).collect(toImmutableSet());
        action.run();
        return trino.statementsFor(nameOf(view)).stream()
                .filter(query -> !earlier.contains(query.getQueryId()))
                .collect(toImmutableList());
    }

    /**
     * The ids of a table's snapshots, oldest first.
     */
    public List<Object> snapshots(String table)
    {
        return column("SELECT snapshot_id FROM iceberg.${schema}.%s ORDER BY committed_at".formatted(quote(table + "$snapshots")));
    }

    @Override
    public void close()
    {
        execute("DROP SCHEMA IF EXISTS ${schema} CASCADE");
    }

    private String describe(String column, String view)
    {
        return "SELECT %s FROM system.metadata.materialized_views WHERE catalog_name = '%s' AND schema_name = '${schema}' AND name = %s"
                .formatted(column, session.getCatalog().orElseThrow(), literal(view));
    }

    private String argumentFor(String view)
    {
        return literal(name() + "." + quote(view));
    }

    private static String quote(String identifier)
    {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    private static String literal(String text)
    {
        return "'" + text.replace("'", "''") + "'";
    }
}
