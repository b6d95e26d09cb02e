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
package io.openivm.benchmark.harness;

import com.google.common.collect.ImmutableMultiset;
import io.openivm.benchmark.report.Comparison;
import io.openivm.server.DevServer;
import io.openivm.server.cli.Progress;
import io.openivm.server.client.Cost;
import io.openivm.server.client.QueryLog;
import io.openivm.server.client.Rows;
import io.openivm.server.client.SqlClient;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;

import static com.google.common.base.Verify.verify;

/**
 * Two empty schemas, one for views in the {@code openivm} catalog and one for their baselines in the stock catalog,
 * and the means to time and compare the two.
 */
public final class Workbench
        implements AutoCloseable
{
    public static final String VIEWS = "maintained";

    private static final String BASELINES = "rebuilt";
    private static final String LAST_REFRESHES =
            """
            SELECT view_name, max_by(refresh_id, started_at) AS refresh_id, max_by(mode, started_at) AS mode
            FROM openivm.system.refresh_history WHERE schema_name = '%s' GROUP BY 1""".formatted(VIEWS);

    private final QueryLog log;
    private final SqlClient views;
    private final SqlClient stock;

    public Workbench(DevServer server)
    {
        log = server.queryLog();
        views = server.connect();
        stock = server.connect();
        Progress.run("Dropping earlier views and baselines", () -> {
            useEmptySchema(views, "openivm." + VIEWS);
            useEmptySchema(stock, "iceberg." + BASELINES);
        });
    }

    /**
     * A session of the stock catalog, through which sources are changed.
     */
    public SqlClient stock()
    {
        return stock;
    }

    public void create(View view)
    {
        views.execute("CREATE MATERIALIZED VIEW %s AS %s".formatted(view.name(), view.query()));
    }

    public void drop(View view)
    {
        views.execute("DROP MATERIALIZED VIEW " + view.name());
    }

    public Cost refresh(View view)
    {
        return refresh(view, "auto");
    }

    public Cost refresh(View view, String mode)
    {
        return measure(() -> views.execute("CALL openivm.system.refresh(view => '%s.%s', mode => '%s')".formatted(VIEWS, view.name(), mode)));
    }

    public Cost refreshSchema()
    {
        return measure(() -> views.execute("CALL openivm.system.refresh_schema('%s')".formatted(VIEWS)));
    }

    public void tidy(View view)
    {
        views.execute("CALL openivm.system.tidy('%s.%s')".formatted(VIEWS, view.name()));
    }

    public Rows indexes()
    {
        return views.query(
                """
                SELECT source AS "Source", columns[1] AS "Key", format('%.1f MB', bytes / 1e6) AS "Size", cardinality(used_by) AS "Views"
                FROM openivm.system.indexes ORDER BY 1, 2""");
    }

    public Cost rebuildBaseline(View view)
    {
        return measure(() -> stock.execute("CREATE OR REPLACE TABLE %s AS %s".formatted(view.name(), view.query())));
    }

    public Cost queryViews(String sql)
    {
        return measure(() -> views.execute(sql));
    }

    public Cost queryStock(String sql)
    {
        return measure(() -> stock.execute(sql));
    }

    public Cost readLive(View view, Consumer<Rows> rows)
    {
        views.execute("SET SESSION openivm.live_reads = true");
        Cost live = measure(() -> rows.accept(views.query("SELECT * FROM " + view.name())));
        views.execute("RESET SESSION openivm.live_reads");
        return live;
    }

    /**
     * Times the baseline, and fails unless the view agrees with it.
     */
    public Cost rebuildAndCheck(View view)
    {
        Cost baseline = rebuildBaseline(view);
        checkEqualsBaseline(view);
        return baseline;
    }

    /**
     * Times a refresh and then the baseline, and fails unless they agree.
     */
    public Comparison compareRefresh(View view, boolean withFullRefresh)
    {
        return compareRefresh(view, withFullRefresh, this::rebuildAndCheck);
    }

    public Comparison compareRefresh(View view, boolean withFullRefresh, Function<View, Cost> baselines)
    {
        Cost refresh = refresh(view);
        String mode = lastMode(view);
        Cost baseline = baselines.apply(view);
        long stateBytes = stateBytes(view);
        Optional<Cost> fullRefresh = withFullRefresh ? Optional.of(refresh(view, "full")) : Optional.empty();
        return new Comparison(view.name(), mode, refresh, baseline, fullRefresh, stateBytes);
    }

    /**
     * Times a live read of a stale view and then its query, and fails unless they agree.
     */
    public Comparison compareLiveRead(View view)
    {
        AtomicReference<Rows> actual = new AtomicReference<>();
        AtomicReference<Rows> expected = new AtomicReference<>();
        Cost live = readLive(view, actual::set);
        Cost baseline = measure(() -> expected.set(stock.query(view.query())));
        verify(ImmutableMultiset.copyOf(actual.get().values()).equals(ImmutableMultiset.copyOf(expected.get().values())),
                "A live read of %s differs from its query",
                view.name());
        return new Comparison(view.name(), "live", live, baseline, Optional.empty(), stateBytes(view));
    }

    public void checkEqualsBaseline(View view)
    {
        checkEqualsBaseline(view, view);
    }

    public void checkEqualsBaseline(View view, View baseline)
    {
        // A stale view could be expanded into its query, which would agree with the baseline whatever is stored
        boolean isFresh = views.query("SELECT is_fresh FROM openivm.system.views WHERE " + isView(view)).onlyValue(Boolean.class);
        verify(isFresh, "%s is stale after its refresh", view.name());
        long differences = Differences.count(views, view.name(), "iceberg.%s.%s".formatted(BASELINES, baseline.name()));
        verify(differences == 0, "%s differs from its baseline in %s rows", view.name(), differences);
    }

    public String lastMode(View view)
    {
        return views.query("SELECT max_by(mode, started_at) FROM openivm.system.refresh_history WHERE " + isView(view)).onlyValue(String.class);
    }

    public List<String> lastRefreshedInFull()
    {
        return views.query("SELECT view_name FROM (%s) WHERE mode = 'full' ORDER BY 1".formatted(LAST_REFRESHES)).onlyColumn(String.class);
    }

    /**
     * The longest steps of the views' last refreshes, and when each began, counted from the first.
     */
    public Rows costliestSteps(int count)
    {
        return views.query(
                """
                SELECT view_name AS "View", step AS "Step", coalesce(method, '') AS "Method", format('%%,d', coalesce(s.rows_read, 0)) AS "Rows read",
                    format('%%.2f s', coalesce(to_milliseconds(s.cpu_time), 0) / 1e3) AS "CPU",
                    format('%%.2f s', to_milliseconds(s.elapsed) / 1e3) AS "Elapsed",
                    format('%%.1f s', to_milliseconds(step_started_at - min(s.started_at) OVER ()) / 1e3) AS "Began"
                FROM (%s) JOIN (SELECT * FROM openivm.system.refresh_steps WHERE schema_name = '%s') s USING (view_name, refresh_id)
                ORDER BY s.elapsed DESC
                LIMIT %s""".formatted(LAST_REFRESHES, VIEWS, count));
    }

    @Override
    public void close()
    {
        views.close();
        stock.close();
    }

    private long stateBytes(View view)
    {
        return views.query("SELECT coalesce(state_bytes, 0) FROM openivm.system.views WHERE " + isView(view)).onlyValue(Long.class);
    }

    private Cost measure(Runnable work)
    {
        log.awaitIdle();
        return log.measure(work);
    }

    private static String isView(View view)
    {
        return "schema_name = '%s' AND view_name = '%s'".formatted(VIEWS, view.name());
    }

    private static void useEmptySchema(SqlClient client, String schema)
    {
        client.execute("DROP SCHEMA IF EXISTS %s CASCADE".formatted(schema));
        client.execute("CREATE SCHEMA " + schema);
        client.execute("USE " + schema);
    }
}
