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
package io.trino.plugin.openivm;

import io.airlift.log.Logger;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.Bags;
import io.trino.plugin.openivm.testing.FeedFollower;
import io.trino.plugin.openivm.testing.FrozenOracle;
import io.trino.plugin.openivm.testing.HistoryGenerator;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Follows generated histories of real Iceberg tables. {@code -Dopenivm.generated.seed} is the first one's seed,
 * and {@code -Dopenivm.generated.histories} their number.
 */
final class TestRandomHistories
        extends AbstractTestInSchema
{
    private static final Logger log = Logger.get(TestRandomHistories.class);
    private static final long SEED = Long.getLong("openivm.generated.seed", 0);
    private static final int HISTORIES = Integer.getInteger("openivm.generated.histories", 2);
    private static final int REFRESHES = 3;
    private static final String EXPECTATION = "k % 5 <> 4";
    // The bytes of a row tell what a client's values do not, such as the order of a map
    private static final String EXACT_ROW = "k, \"$ivm_identity\"(ROW(%s))";

    private final List<String> script = new ArrayList<>();
    private String frozenQuery;
    private String frozenWhere;

    static LongStream seeds()
    {
        return LongStream.range(0, HISTORIES).map(index -> SEED + index);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void testHistory(long seed)
    {
        log.info("Running the history of -Dopenivm.generated.seed=%s", seed);
        try {
            follow(new HistoryGenerator(seed), seed);
        }
        catch (RuntimeException | AssertionError e) {
            throw new AssertionError("With -Dopenivm.generated.seed=%s, after:\n%s".formatted(seed, String.join(";\n", script)), e);
        }
    }

    private void follow(HistoryGenerator history, long seed)
    {
        history.createTable().forEach(this::change);
        List<HistoryGenerator.View> views = history.views();
        for (HistoryGenerator.View view : views) {
            run("CREATE MATERIALIZED VIEW %s WITH (%s) AS %s".formatted(view.name(), view.properties(), view.query()));
            check(view, "auto");
        }
        frozenQuery = history.freezableQuery();
        frozenWhere = history.frozenWhere();
        run(frozenView());
        check(new HistoryGenerator.View("frozen", "", frozenQuery), "auto");

        String followed = views.get(Math.floorMod(seed, views.size())).name();
        FeedFollower follower = new FeedFollower(schema, followed);
        follower.catchUp();

        for (int refresh = 0; refresh < REFRESHES; refresh++) {
            List<HistoryGenerator.Change> changes = List.of(history.nextChange(), history.nextChange());
            changes.forEach(change -> change.statements().forEach(this::change));
            boolean mayRebuild = changes.stream().anyMatch(HistoryGenerator.Change::mayRebuild);
            views.forEach(view -> check(view, mayRebuild ? "auto" : "incremental"));
            checkFrozen(history.nextFreezeStep(), mayRebuild ? "auto" : "incremental");
            follower.catchUp();
            if (refresh == 1) {
                Stream.of(followed, "frozen").forEach(view -> run("CALL system.tidy('${schema}.%s', true)".formatted(view)));
            }
        }
    }

    private String frozenView()
    {
        return "CREATE OR REPLACE MATERIALIZED VIEW frozen WITH (frozen_where = '%s', expectations = ARRAY['%s'], on_violation = 'warn') AS %s"
                .formatted(frozenWhere, EXPECTATION, frozenQuery);
    }

    private void checkFrozen(HistoryGenerator.FreezeStep step, String mode)
    {
        String refresh = "CALL system.refresh('${schema}.frozen', '%s')";
        List<String> statements = switch (step.kind()) {
            case REFRESH -> List.of(refresh.formatted(mode));
            case FULL_REFRESH -> List.of(refresh.formatted("full"));
            case SET_PREDICATE -> {
                frozenWhere = step.argument();
                yield List.of("ALTER MATERIALIZED VIEW frozen SET PROPERTIES frozen_where = '%s'".formatted(frozenWhere), refresh.formatted(mode));
            }
            case THAW -> List.of("CALL system.thaw('${schema}.frozen', '%s')".formatted(step.argument()));
            case EDIT -> {
                frozenQuery = "SELECT * FROM (%s) WHERE k <> %s".formatted(frozenQuery, script.size() % 12);
                yield List.of(frozenView());
            }
            case LOSE_STATE -> Stream.concat(
                            schema.stored("frozen").states().stream().limit(1).map(state -> "DROP TABLE iceberg.${schema}." + state.table()),
                            Stream.of(refresh.formatted("auto")))
                    .toList();
        };
        String thawed = step.kind() == HistoryGenerator.FreezeStep.Kind.THAW ? step.argument() : "false";
        String kept = "(%s) AND NOT coalesce(%s, false)".formatted(frozenWhere, thawed);
        String exactRow = exactRow("frozen");
        MaterializedResult expected = FrozenOracle.expected(unpruned(), exactRow, "frozen", unpruned(frozenQuery), kept);
        // A refresh may write a row again that has not changed
        MaterializedRow violating = getOnlyElement(unpruned().query(
                """
                WITH live AS (SELECT k FROM %s WHERE NOT coalesce(%s, false) AND NOT (%s))
                SELECT (SELECT count(*) FROM (TABLE live EXCEPT ALL SELECT k FROM frozen)), (SELECT count(*) FROM live)"""
                        .formatted(unpruned(frozenQuery), kept, EXPECTATION)));

        statements.forEach(this::run);

        Decision decision = schema.trino().refreshes().lastResult(schema.nameOf("frozen")).decision();
        assertThat(decision.code()).as(decision.reason()).isNotEqualTo(ReasonCode.INCREMENTAL_FAILED);
        Bags.assertSameBag("The frozen view differs", schema.query("SELECT %s FROM frozen".formatted(exactRow)), expected);
        assertThat((Long) schema.value(
                """
                SELECT coalesce(element_at(max_by(violations, started_at), '%s'), 0) FROM system.refresh_history
                WHERE schema_name = '${schema}' AND view_name = 'frozen'""".formatted(EXPECTATION)))
                .isBetween((Long) violating.getField(0), (Long) violating.getField(1));
    }

    private void change(String statement)
    {
        if (statement.startsWith("CALL")) {
            run(statement);
            return;
        }
        try {
            script.add(statement);
            schema.inCatalog("iceberg").execute(statement);
        }
        catch (QueryFailedException e) {
            // Trino's own writers fail on some of these values, which leaves the table as it was
            if (statement.startsWith("CREATE") || statement.contains(" COLUMN ")) {
                throw e;
            }
            log.warn("Passing over a statement that failed with: %s", e.getMessage());
            script.removeLast();
        }
    }

    private void run(String statement)
    {
        script.add(statement);
        execute(statement);
    }

    private void check(HistoryGenerator.View view, String mode)
    {
        script.add("-- check %s %s".formatted(view.name(), mode));
        Decision decision = schema.refresh(view.name(), mode).decision();
        assertThat(decision.code()).as(decision.reason()).isNotEqualTo(ReasonCode.INCREMENTAL_FAILED);

        String exact = "SELECT %s FROM ".formatted(exactRow(view.name()));
        unpruned().assertSameRows(exact + view.name(), exact + unpruned(view.query()));
    }

    private String exactRow(String view)
    {
        return EXACT_ROW.formatted(String.join(", ", schema.query("SELECT * FROM %s LIMIT 0".formatted(view)).getColumnNames()));
    }

    // Trino prunes by statistics that its own writers get wrong for these values, so the query reads all of the table
    private static String unpruned(String query)
    {
        return "(WITH t AS (SELECT * FROM t LIMIT 1000000) %s)".formatted(query);
    }

    private TestingSchema unpruned()
    {
        return schema.with(session -> session.setSystemProperty("enable_dynamic_filtering", "false"));
    }
}
