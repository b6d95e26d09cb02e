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
package io.openivm.tests;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import io.openivm.server.client.SqlClient;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A table, and a view of it that keeps a state table, so that a refresh has two statements and two commits.
 */
public record SalesView(SqlClient client, String catalog, String schema)
{
    public static final String VIEW = "totals";
    public static final String STATE_TABLES = "openivm__state_.*";

    /**
     * Creates the schema too, and refreshes the view for the first time.
     */
    public static SalesView create(SqlClient client, String catalog, String schema)
    {
        client.execute("CREATE SCHEMA %s.%s".formatted(catalog, schema));
        SalesView view = new SalesView(client, catalog, schema);
        client.execute("CREATE TABLE %s AS SELECT id, id %% 10 AS store, id %% 7 AS amount FROM UNNEST(sequence(1, 1000)) AS t (id)".formatted(view.table()));
        view.createView();
        view.refresh("full");
        return view;
    }

    public void createView()
    {
        client.execute("CREATE MATERIALIZED VIEW %s AS %s".formatted(name(), query()));
    }

    public SalesView through(SqlClient other)
    {
        return new SalesView(other, catalog, schema);
    }

    public String table()
    {
        return "%s.%s.sales".formatted(catalog, schema);
    }

    public String name()
    {
        return "%s.%s.%s".formatted(catalog, schema, VIEW);
    }

    public String query()
    {
        return "SELECT store, count(*) AS sales, sum(amount) AS total FROM %s GROUP BY store HAVING sum(amount) > 100".formatted(table());
    }

    /**
     * Changes the view's rows in such a way that applying the change twice, or not at all, shows.
     */
    public void insert()
    {
        client.execute("INSERT INTO %s VALUES (0, 1, 5), (0, 11, 60)".formatted(table()));
    }

    public void refresh(String mode)
    {
        client.execute("CALL %s.system.refresh(view => '%s.%s', mode => '%s')".formatted(catalog, schema, VIEW, mode));
    }

    public Multiset<List<Object>> storedRows()
    {
        return ImmutableMultiset.copyOf(client.query("TABLE " + name()).values());
    }

    public void assertCurrent()
    {
        assertThat(storedRows()).isNotEmpty().containsExactlyInAnyOrderElementsOf(client.query(query()).values());
    }

    public void assertRefreshesIncrementally()
    {
        refresh("incremental");
        assertCurrent();
    }
}
