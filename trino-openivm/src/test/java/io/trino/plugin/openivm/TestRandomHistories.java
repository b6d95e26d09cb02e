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
import io.trino.plugin.openivm.testing.HistoryGenerator;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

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

    private final List<String> script = new ArrayList<>();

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
            follow(new HistoryGenerator(seed));
        }
        catch (RuntimeException | AssertionError e) {
            throw new AssertionError("With -Dopenivm.generated.seed=%s, after:\n%s".formatted(seed, String.join(";\n", script)), e);
        }
    }

    private void follow(HistoryGenerator history)
    {
        history.createTable().forEach(this::change);
        List<HistoryGenerator.View> views = history.views();
        for (HistoryGenerator.View view : views) {
            run("CREATE MATERIALIZED VIEW %s WITH (%s) AS %s".formatted(view.name(), view.properties(), view.query()));
            check(view, "auto");
        }
        for (int refresh = 0; refresh < REFRESHES; refresh++) {
            List<HistoryGenerator.Change> changes = List.of(history.nextChange(), history.nextChange());
            changes.forEach(change -> change.statements().forEach(this::change));
            boolean mayRebuild = changes.stream().anyMatch(HistoryGenerator.Change::mayRebuild);
            views.forEach(view -> check(view, mayRebuild ? "auto" : "incremental"));
        }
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

        // The bytes of a row tell what a client's values do not, such as the order of a map.
        // Trino prunes by statistics that its own writers get wrong for these values, so the query reads all of the table
        String exact = "SELECT k, \"$ivm_identity\"(ROW(%s)) FROM %s";
        String columns = String.join(", ", schema.query("SELECT * FROM %s LIMIT 0".formatted(view.name())).getColumnNames());
        String unpruned = "(WITH t AS (SELECT * FROM t LIMIT 1000000) %s)".formatted(view.query());
        schema.with(session -> session.setSystemProperty("enable_dynamic_filtering", "false"))
                .assertSameRows(exact.formatted(columns, view.name()), exact.formatted(columns, unpruned));
    }
}
