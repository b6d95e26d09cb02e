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

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import io.trino.metadata.InternalFunctionBundle;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.Bags;
import io.trino.plugin.openivm.testing.TestingOpenIvm;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.server.BasicQueryInfo;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlType;
import io.trino.spi.type.StandardTypes;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static io.trino.plugin.iceberg.IcebergErrorCode.ICEBERG_CANNOT_OPEN_SPLIT;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_INTERNAL_ERROR;
import static io.trino.spi.StandardErrorCode.DIVISION_BY_ZERO;
import static io.trino.spi.StandardErrorCode.EXCEEDED_LOCAL_MEMORY_LIMIT;
import static io.trino.spi.StandardErrorCode.REMOTE_HOST_GONE;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestRefreshFaults
        extends AbstractTestInSchema
{
    private static final String RIVAL = "rival";
    private static final Supplier<String> RIVAL_CATALOG = Suppliers.memoize(() -> {
        TestingOpenIvm.shared().createCatalog(RIVAL, ImmutableMap.of());
        return RIVAL;
    });

    private List<String> steps;

    @BeforeEach
    void createView()
    {
        execute("CREATE TABLE calls AS SELECT * FROM (VALUES (1, 60), (1, 30), (2, 45)) t (line, seconds)",
                "CREATE MATERIALIZED VIEW v AS SELECT line, sum(seconds) seconds FROM calls GROUP BY line HAVING sum(seconds) > 50");
        steps = schema.check("v").steps().stream().map(RefreshResult.Step::name).toList();
        assertThat(steps).as("a state table, the view and the commit").hasSizeGreaterThan(2);
    }

    private void changeRows()
    {
        execute("INSERT INTO calls VALUES (1, 1), (2, 10)");
    }

    private void beforeStep(String step, Runnable action)
    {
        schema.trino().refreshes().beforeStep(schema.nameOf("v"), step, action);
    }

    @Test
    void testFailureAtEachStep()
    {
        for (String mode : List.of("incremental", "full")) {
            for (String step : steps) {
                changeRows();
                MaterializedResult before = schema.query("TABLE v");
                beforeStep(step, () -> {
                    throw new IllegalStateException("power cut");
                });
                schema.assertFails("CALL system.refresh('${schema}.v', '%s')".formatted(mode)).hasMessageContaining(schema.name() + ".v").hasMessageContaining("power cut");
                Bags.assertSameBag(step, schema.query("TABLE v"), before);
                assertIncremental("v");
            }
        }
    }

    @Test
    void testJavaErrorEndsTheRefresh()
    {
        changeRows();
        beforeStep(steps.getFirst(), () -> {
            throw new OutOfMemoryError("no heap");
        });
        schema.assertFails("CALL system.refresh('${schema}.v')").hasErrorCode(OPENIVM_INTERNAL_ERROR).hasMessageContaining("no heap");
        assertThat(schema.column("SELECT status FROM system.refresh_history WHERE schema_name = '${schema}'")).containsExactlyInAnyOrder("finished", "failed");
        assertIncremental("v");
    }

    @Test
    void testLostWorkerAndFailedFallback()
    {
        schema.trino().queryRunner().addFunctions(InternalFunctionBundle.builder().scalars(Faults.class).build());
        execute("CREATE MATERIALIZED VIEW w AS SELECT line, sum(with_faults(seconds)) seconds FROM calls GROUP BY line");
        schema.check("w");

        changeRows();
        Faults.NEXT.add(REMOTE_HOST_GONE);
        assertRefresh("w", Decision.Method.INCREMENTAL, ReasonCode.SOURCES_CHANGED);
        assertThat(Faults.NEXT).isEmpty();

        changeRows();
        Faults.NEXT.add(REMOTE_HOST_GONE);
        schema.refresh("w", "incremental");
        assertThat(Faults.NEXT).isEmpty();

        changeRows();
        Faults.NEXT.add(EXCEEDED_LOCAL_MEMORY_LIMIT);
        schema.trino().refreshes().beforeStep(schema.nameOf("w"), RefreshResult.COMMIT_STEP, () -> {
            throw new IllegalStateException("power cut");
        });
        schema.assertFails("CALL system.refresh('${schema}.w')")
                .hasErrorCode(EXCEEDED_LOCAL_MEMORY_LIMIT)
                .hasMessageContaining("A rebuild failed too: power cut");
        assertIncremental("w");
    }

    @Test
    void testRaceLostAtEachStep()
    {
        TestingSchema rival = schema.inCatalog(RIVAL_CATALOG.get());
        for (String step : steps) {
            changeRows();
            beforeStep(step, () -> {
                changeRows();
                rival.refresh("v", "incremental");
            });
            schema.checkIncremental("v");
            changeRows();
            assertIncremental("v");
        }
    }

    @Test
    void testWriterDuringRefresh()
    {
        changeRows();
        beforeStep(steps.getFirst(), this::changeRows);
        schema.refresh("v", "incremental");
        assertThat(schema.value("SELECT sum(seconds) FROM v")).isEqualTo(146L);
        assertThat(schema.freshness("v")).isEqualTo("STALE");
        assertIncremental("v");
    }

    @Test
    void testConcurrentCalls()
    {
        changeRows();
        List<BasicQueryInfo> statements = schema.statementsDuring("v", () -> IntStream.range(0, 3)
                .mapToObj(_ -> CompletableFuture.runAsync(() -> schema.check("v"), Thread.ofPlatform()::start))
                .toList()
                .forEach(CompletableFuture::join));
        assertThat(statements).hasSize(steps.size() - 1);
    }

    @Test
    void testReplaceAndDropDuringRefresh()
    {
        changeRows();
        beforeStep(RefreshResult.COMMIT_STEP, () -> execute("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT DISTINCT line FROM calls"));
        schema.check("v");
        assertThat(schema.freshness("v")).isEqualTo("FRESH");

        changeRows();
        beforeStep(RefreshResult.COMMIT_STEP, () -> execute("DROP MATERIALIZED VIEW v"));
        schema.assertFails("REFRESH MATERIALIZED VIEW v").hasErrorCode(TABLE_NOT_FOUND);
        assertThat(schema.inCatalog("iceberg").column("SHOW TABLES")).containsExactly("calls");
    }

    @Test
    void testDropDuringFirstStage()
    {
        execute("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT line FROM (SELECT line, count(*) n FROM (SELECT DISTINCT line, seconds FROM calls) GROUP BY line) WHERE n > 1");
        List<String> stages = schema.refresh("v").steps().stream().map(RefreshResult.Step::name).toList();
        beforeStep(stages.getFirst(), () -> execute("DROP MATERIALIZED VIEW v"));
        schema.assertFails("CALL system.refresh('${schema}.v', 'full')").hasErrorCode(TABLE_NOT_FOUND);
        assertThat(schema.inCatalog("iceberg").column("SHOW TABLES")).containsExactly("calls");
    }

    @Test
    void testStateLost()
    {
        TestingSchema stock = schema.inCatalog("iceberg");
        stock.column("SHOW TABLES").stream()
                .filter(table -> table.toString().endsWith(steps.getFirst()))
                .forEach(table -> stock.execute("DROP TABLE \"%s\"".formatted(table)));
        changeRows();
        assertRebuilt("v", ReasonCode.STATE_LOST);
        changeRows();
        assertIncremental("v");
    }

    @Test
    void testFailingDeltaPlanIsReportedAndRebuilt()
            throws IOException
    {
        // A file that nobody has read yet, and so is in no cache
        changeRows();
        schema.refresh("v", "incremental");
        changeRows();
        String file = (String) schema.value("SELECT min(\"$path\") FROM iceberg.${schema}.v");
        Files.delete(schema.trino().localFile(file));
        schema.assertFails("CALL system.refresh('${schema}.v', 'incremental')").hasErrorCode(ICEBERG_CANNOT_OPEN_SPLIT);
        assertRebuilt("v", ReasonCode.INCREMENTAL_FAILED);
        changeRows();
        assertIncremental("v");
    }

    @Test
    void testFailingQueryKeepsLastRows()
    {
        execute("CREATE MATERIALIZED VIEW w AS SELECT 600 / seconds rate FROM calls");
        schema.check("w");
        execute("INSERT INTO calls VALUES (3, 0)");
        schema.assertFails("REFRESH MATERIALIZED VIEW w").hasErrorCode(DIVISION_BY_ZERO).hasMessageContaining(schema.name() + ".w");
        assertThat(schema.query("TABLE w").getRowCount()).isEqualTo(3);
        execute("UPDATE calls SET seconds = 1 WHERE seconds = 0");
        assertIncremental("w");
    }

    @Test
    void testCancellingTheCallCancelsItsStatement()
    {
        execute("CREATE MATERIALIZED VIEW slow AS SELECT sum(quantity) quantity FROM tpch.sf100000.lineitem WHERE random() < 2");
        for (String sql : List.of("CALL system.refresh('%s.slow')".formatted(schema.name()), "REFRESH MATERIALIZED VIEW %s.slow".formatted(schema.name()))) {
            CompletableFuture<Void> call = CompletableFuture.runAsync(() -> execute(sql), Thread.ofPlatform()::start);
            assertEventually(() -> assertThat(runningWrites()).hasSize(1));
            execute("CALL system.runtime.kill_query('%s')".formatted(schema.value("SELECT query_id FROM system.runtime.queries WHERE query = '%s'".formatted(sql.replace("'", "''")))));
            assertThatThrownBy(call::join).hasMessageContaining("Query killed");
            assertEventually(() -> assertThat(runningWrites()).isEmpty());
        }
    }

    private List<BasicQueryInfo> runningWrites()
    {
        return schema.trino().statementsFor(schema.nameOf("slow")).stream()
                .filter(query -> query.getQuery().startsWith("INSERT") && !query.getState().isDone())
                .toList();
    }

    public static final class Faults
    {
        private static final Queue<StandardErrorCode> NEXT = new ConcurrentLinkedQueue<>();

        private Faults() {}

        @ScalarFunction("with_faults")
        @SqlType(StandardTypes.BIGINT)
        public static long withFaults(@SqlType(StandardTypes.BIGINT) long value)
        {
            StandardErrorCode fault = NEXT.poll();
            if (fault != null) {
                throw new TrinoException(fault, "injected");
            }
            return value;
        }
    }
}
