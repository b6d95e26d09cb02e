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

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.ChoicePolicy;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.Strategy;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.Query;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Keeps one view over in-memory tables, and compares it with its query after every refresh.
 * <pre>{@code
 * given("CREATE TABLE t (k bigint, v double)", "INSERT INTO t VALUES (1, 2)")
 *         .view("SELECT k, sum(v) AS total FROM t GROUP BY k")
 *         .refresh("INSERT INTO t VALUES (1, 3)", "DELETE FROM t WHERE v = 2");
 * }</pre>
 * A row that is inserted and deleted between two refreshes is in the changes with both signs.
 * Refreshes take turns through the {@link Estimates}, unless {@link #estimates} says otherwise.
 */
public final class ViewTester
{
    private static final SqlParser PARSER = new SqlParser();
    private static final Pattern CREATE_VIEW = Pattern.compile("(?is)CREATE MATERIALIZED VIEW \\w+ AS\\s(.*)");
    private static final Pattern REPLACE_VIEW = Pattern.compile("(?is)CREATE OR REPLACE MATERIALIZED VIEW \\w+ AS\\s(.*)");
    private static final Pattern CHOOSE = Pattern.compile("(?is)CHOOSE (.*)");
    private static final Pattern DROP_STATE = Pattern.compile("(?is)DROP STATE (\\d+)");
    private static final Pattern ESTIMATES = Pattern.compile("(?is)REFRESH MATERIALIZED VIEW \\w+(?: /\\* (\\w+) \\*/)?");

    private final Database database;
    private Set<Strategy> strategies = ImmutableSet.of(Strategy.INCREMENTAL, Strategy.PARTIAL);
    private List<Estimates> estimates = ImmutableList.of();
    private Optional<String> summary = Optional.empty();
    private ChoicePolicy policy = ChoicePolicy.DEFAULT;
    private boolean checksReads;
    private int turn;

    private String query;
    private MaintenancePlan plan;
    private StoredPlan stored = StoredPlan.NONE;
    private final Set<String> lost = new HashSet<>();
    private UpdateMethod method = UpdateMethod.valueOf(System.getProperty("openivm.update-method", "DELTA"));
    private Map<String, Carryover> carryovers = ImmutableMap.of();
    private Map<String, History> stages = ImmutableMap.of();
    private List<StageStatement> statements = ImmutableList.of();
    private Instant refreshTime;

    public ViewTester(Database database)
    {
        this.database = requireNonNull(database, "database is null");
    }

    public static ViewTester given(String... statements)
    {
        return new ViewTester(new Database()).execute(statements);
    }

    /**
     * Runs statements, or scripts of statements that end in semicolons. Besides those of {@link Database#execute},
     * {@code CREATE MATERIALIZED VIEW} is {@link #view} and {@code REFRESH MATERIALIZED VIEW} is {@link #refresh}.
     * {@code CREATE OR REPLACE MATERIALIZED VIEW} is {@link #edit}, and {@code DROP STATE n} loses the nth stage, counting round.
     * {@code NEXT DAY} moves the clock, and {@code CHOOSE} is {@link #choose}.
     */
    public ViewTester execute(String... scripts)
    {
        for (String script : scripts) {
            for (String sql : Splitter.onPattern(";\\s*(\\n|$)").trimResults().omitEmptyStrings().split(script)) {
                Matcher create = CREATE_VIEW.matcher(sql);
                Matcher refresh = ESTIMATES.matcher(sql);
                Matcher replace = REPLACE_VIEW.matcher(sql);
                Matcher drop = DROP_STATE.matcher(sql);
                Matcher choose = CHOOSE.matcher(sql);
                if (choose.matches()) {
                    choose(choose.group(1));
                }
                else if (create.matches()) {
                    view(create.group(1));
                }
                else if (replace.matches()) {
                    edit(replace.group(1));
                }
                else if (drop.matches()) {
                    lose(stored.stages().get(Integer.parseInt(drop.group(1)) % stored.stages().size()).name());
                }
                else if (sql.equals("NEXT DAY")) {
                    database.setNow(database.now().plus(1, ChronoUnit.DAYS));
                }
                else if (refresh.matches()) {
                    refreshWith(refresh.group(1) == null ? nextEstimates() : ImmutableList.of(Estimates.valueOf(refresh.group(1))));
                }
                else {
                    database.execute(PARSER.createStatement(sql));
                }
            }
        }
        return this;
    }

    /**
     * Requires this strategy of the views to come. Otherwise anything but a full refresh will do.
     */
    public ViewTester strategy(Strategy strategy)
    {
        strategies = ImmutableSet.of(strategy);
        return this;
    }

    /**
     * Runs and checks each refresh once for each of these, from the same state.
     */
    public ViewTester estimates(Estimates... estimates)
    {
        this.estimates = ImmutableList.copyOf(estimates);
        return this;
    }

    /**
     * Also checks the plan's queries for recomputed, current and pending rows.
     */
    public ViewTester checkReads()
    {
        checksReads = true;
        return this;
    }

    /**
     * For a query with several right answers: compares only what this query over the table {@code result} gives.
     */
    public ViewTester comparing(String summary)
    {
        this.summary = Optional.of(summary);
        return this;
    }

    /**
     * Forces choices of state, as in {@code sketches=never}, from the next refresh on.
     */
    public ViewTester choose(String choices)
    {
        policy = ChoicePolicy.forcing(StateOption.parseForced(choices));
        if (plan != null) {
            plan = plan.replan(stored, Statistics.NONE, policy);
        }
        return this;
    }

    public ViewTester at(String instant)
    {
        database.setNow(Instant.parse(instant));
        return this;
    }

    /**
     * Compiles a view in place of any earlier one, builds it and checks it.
     */
    public ViewTester view(String sql)
    {
        query = sql;
        turn = Math.floorMod(sql.hashCode(), Estimates.values().length);
        database.settle();
        Oracle oracle = new Oracle(database, query, summary);
        plan = ViewCompiler.compile(Database.viewQuery(sql), database).replan(StoredPlan.NONE, Statistics.NONE, policy);
        assertThat(plan.strategy()).as("strategy (%s)", plan.reason().orElse("no reason")).isIn(strategies);
        assertThat(plan.columns().stream().map(field -> field.name().toLowerCase(ENGLISH)))
                .as("column names")
                .containsExactlyElementsOf(Lists.transform(oracle.expected().columns(), ColumnMetadata::getName));

        Refresh refresh = new Refresh(database, ImmutableMap.of(), database.now(), estimates.isEmpty() ? Estimates.EXACT : estimates.getFirst());
        stored = StoredPlan.NONE;
        run("the first refresh", refresh, oracle);
        finish(refresh);
        return this;
    }

    /**
     * Gives the view another query, which the next refresh takes from the stored stages.
     */
    public ViewTester edit(String sql)
    {
        query = sql;
        plan = ViewCompiler.compile(Database.viewQuery(sql), database).replan(stored, Statistics.NONE, policy);
        assertThat(plan.strategy()).as("strategy (%s)", plan.reason().orElse("no reason")).isIn(strategies);
        return this;
    }

    public ViewTester lose(String stage)
    {
        lost.add(stage);
        return this;
    }

    /**
     * From now on, every stage is computed again and compared with its stored rows.
     */
    public ViewTester recomputing()
    {
        method = UpdateMethod.RECOMPUTE;
        return this;
    }

    /**
     * From now on, every stage is updated as if its change had reached too many rows to hold.
     */
    public ViewTester streaming()
    {
        method = UpdateMethod.STREAMED_DELTA;
        return this;
    }

    /**
     * What each stage took over in the last refresh.
     */
    public Map<String, Carryover> carryovers()
    {
        return carryovers;
    }

    /**
     * Runs the statements, refreshes the view and checks it.
     */
    public ViewTester refresh(String... changes)
    {
        execute(changes);
        refreshWith(nextEstimates());
        return this;
    }

    /**
     * Runs statements whose changes no refresh is given.
     */
    public ViewTester unnoticed(String... changes)
    {
        database.execute(changes).settle();
        return this;
    }

    public Database database()
    {
        return database;
    }

    public MaintenancePlan plan()
    {
        return plan;
    }

    public Rows rows()
    {
        return viewRows(stages);
    }

    /**
     * How many rows the last refresh added to a stage and removed from it.
     */
    public Change written(String stage)
    {
        return stages.get(stage).change();
    }

    /**
     * The statements of the last refresh.
     */
    public List<String> statements()
    {
        return Lists.transform(statements, statement -> formatSql(statement.query()));
    }

    /**
     * The most stages that a cluster would run a statement of the last refresh in.
     */
    public int mostQueryStages()
    {
        return statements.stream()
                .mapToInt(statement -> database.countStages(formatSql(statement.query()), statement.sessionProperties()))
                .max()
                .orElseThrow();
    }

    private List<Estimates> nextEstimates()
    {
        return estimates.isEmpty() ? ImmutableList.of(Estimates.values()[turn % Estimates.values().length]) : estimates;
    }

    private void refreshWith(List<Estimates> variants)
    {
        Oracle oracle = new Oracle(database, query, summary);
        Refresh refresh = null;
        for (Estimates variant : variants) {
            database.setAwaitsDynamicFilters(variant != Estimates.TINY);
            refresh = new Refresh(database, stages, refreshTime, variant);
            if (checksReads && lost.isEmpty() && stored.hasTablesOf(plan.stored())) {
                checkReads(refresh, oracle);
            }
            run("a refresh with estimates " + variant, refresh, oracle);
        }
        finish(refresh);
        turn++;
    }

    private void run(String subject, Refresh refresh, Oracle oracle)
    {
        try {
            carryovers = plan.carryOver(stored, stage -> !lost.contains(stage.name()), _ -> true);
            for (Stage stage : plan.stages()) {
                if (checksReads && carryovers.get(stage.name()) instanceof Carryover.Kept kept && kept.stage().name().equals(stage.name())) {
                    refresh.checkEstimates(stage);
                }
                refresh.run(stage, plan.stages(), carryovers, method);
            }
            oracle.check("the view after " + subject, viewRows(refresh.stages()));
        }
        catch (RuntimeException | AssertionError e) {
            statements = refresh.statements();
            e.addSuppressed(new Exception("In %s of:%n%s%nStatements:%n%s".formatted(subject, query, String.join(";\n\n", statements()))));
            throw e;
        }
    }

    private void finish(Refresh refresh)
    {
        stages = refresh.stages();
        statements = refresh.statements();
        stored = plan.stored();
        lost.clear();
        refreshTime = database.now();
        database.settle();
    }

    private void checkReads(Inputs inputs, Oracle oracle)
    {
        oracle.check("recompute()", read(plan.recompute(inputs)));
        plan.currentRows(inputs).ifPresent(current -> oracle.check("currentRows()", read(current)));
        plan.pendingRows(inputs).ifPresent(pending -> oracle.check("the view plus pendingRows()", applyPending(read(pending))));
    }

    private Rows applyPending(Rows pending)
    {
        int width = plan.columns().size();
        IntFunction<Rows> withSign = sign -> pending.firstColumns(width).select(IntStream.range(0, pending.size())
                .flatMap(position -> IntStream.generate(() -> position).limit(Math.max(0, sign * (long) pending.value(position, width)))));
        assertThat(pending.toList()).as("pendingRows()").noneMatch(row -> row.getLast().equals(0L));

        Rows stored = rows();
        List<List<Object>> retracted = withSign.apply(-1).toList();
        assertThat(Bags.subtract(retracted, stored.toList())).as("pending retractions of rows that are not stored").isEmpty();
        return stored.select(Bags.unmatched(stored.toList(), retracted)).concat(withSign.apply(1));
    }

    private Rows read(Query query)
    {
        String sql = formatSql(query);
        try {
            return database.query(sql, ImmutableMap.of());
        }
        catch (RuntimeException e) {
            e.addSuppressed(new Exception("In: " + sql));
            throw e;
        }
    }

    private Rows viewRows(Map<String, History> stages)
    {
        return stages.get(MaintenancePlan.VIEW_STAGE).current().firstColumns(plan.columns().size());
    }
}
