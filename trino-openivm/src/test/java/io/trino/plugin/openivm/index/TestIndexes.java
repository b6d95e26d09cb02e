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
package io.trino.plugin.openivm.index;

import com.google.common.collect.ImmutableMap;
import io.trino.filesystem.memory.MemoryFileSystemCache;
import io.trino.metadata.QualifiedObjectName;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.ForeignWriter;
import io.trino.server.BasicQueryInfo;
import io.trino.spi.security.ViewExpression;
import io.trino.testing.TestingAccessControlManager;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

final class TestIndexes
        extends AbstractTestInSchema
{
    // More than a scan within the task of a separate worker may have, whose files are chosen before its keys are known
    private static final int ROWS = 510_000;
    private static final int MOST_ROWS = ROWS - 1000;
    private static final String INDEXES = "SELECT %s FROM system.indexes WHERE source = 'openivm.${schema}.facts'";

    @Test
    void testLifeOfIndex()
            throws IOException
    {
        execute("CREATE TABLE facts WITH (sorted_by = ARRAY['k']) AS SELECT k, k * 7919 %% 50000 v FROM TABLE(sequence(1, %s)) t(k)".formatted(ROWS),
                "CREATE TABLE dims AS SELECT v, 1 w FROM TABLE(sequence(0, 49999)) t(v)",
                "CREATE MATERIALIZED VIEW total AS SELECT sum(k * w) s, count(*) c FROM facts JOIN dims USING (v)",
                "CREATE MATERIALIZED VIEW other AS SELECT sum(w) s FROM facts JOIN dims USING (v)",
                "CREATE MATERIALIZED VIEW ordered AS SELECT sum(w) s FROM facts JOIN dims ON facts.k = dims.v");
        List.of("total", "other", "ordered").forEach(schema::refresh);
        assertThat(rowsDecodedForChange("total")).isGreaterThan(MOST_ROWS);

        // The index leaves these rows out, and the views have yet to lose them
        execute("DELETE FROM facts WHERE v = 7 AND k % 3 = 0");
        schema.refresh("ordered", "incremental");
        execute("CALL system.tidy('${schema}.ordered')", "CALL system.tidy('${schema}.total')");
        assertThat(schema.column(INDEXES.formatted("columns"))).containsExactly(List.of("v", "k"));
        rowsDecodedForChange("total");
        schema.checkIncremental("other");
        assertThat(rowsDecodedForChange("total")).isLessThan(ROWS / 5);
        assertThat(schema.value(INDEXES.formatted("used_by"))).isEqualTo(List.of(schema.name() + ".other", schema.name() + ".total"));

        // Rows that are deleted and added after it was built
        ForeignWriter writer = new ForeignWriter(schema, "facts");
        long key = (long) schema.value("SELECT min(k) FROM facts WHERE v = 7");
        writer.table().newRowDelta().addDeletes(writer.equalityDeletes("k", key)).addRows(writer.rows(-1, 7)).commit();
        execute("DELETE FROM facts WHERE v = 7 AND k % 3 = 1");
        rowsDecodedForChange("total");
        assertThat(rowsDecodedForChange("total")).isLessThan(ROWS / 5);

        // Its files are lost, from the coordinator's memory too
        for (Path file : indexFiles()) {
            Files.delete(file);
        }
        schema.trino().getInstance(MemoryFileSystemCache.class).flushCache();
        assertThat(rowsDecodedForChange("total")).isGreaterThan(MOST_ROWS);
        assertThat(schema.column(INDEXES.formatted("bytes"))).isEmpty();
        execute("CALL system.tidy('${schema}.total')");
        assertThat(rowsDecodedForChange("total")).isLessThan(ROWS / 5);

        execute("CALL system.tidy(view => '${schema}.other', purge => true)");
        assertThat(indexFiles()).isEmpty();
    }

    @Test
    void testFiltersMasksAndBudget()
    {
        execute(
                """
                CREATE TABLE facts AS
                SELECT CAST(ROW(to_hex(to_big_endian_64(k * 7919 %% 50000))) AS row(id varchar)) s, k, k %% 10 secret FROM TABLE(sequence(1, %s)) t(k)
                """.formatted(ROWS),
                "CREATE TABLE dims AS SELECT v, to_hex(to_big_endian_64(v)) id, 1 w FROM TABLE(sequence(0, 49999)) t(v)");
        TestingAccessControlManager rules = schema.trino().queryRunner().getAccessControl();
        QualifiedObjectName facts = new QualifiedObjectName("openivm", schema.name(), "facts");
        rules.rowFilter(facts, schema.session().getUser(), ViewExpression.builder().expression("k % 3 = 0").build());
        rules.columnMask(facts, "secret", schema.session().getUser(), ViewExpression.builder().expression("secret + 100").build());
        execute("CREATE MATERIALIZED VIEW total AS SELECT sum(secret * w) total FROM facts JOIN dims ON facts.s.id = dims.id");
        schema.refresh("total");
        rowsDecodedForChange("total");
        execute("CALL system.tidy('${schema}.total')");
        assertThat(schema.column(INDEXES.formatted("columns"))).containsExactly(List.of("s.id", "s", "k", "secret"));
        assertThat(rowsDecodedForChange("total")).isLessThan(ROWS / 5);

        String small = "small_" + schema.name();
        schema.trino().createCatalog(small, ImmutableMap.of("openivm.indexes.max-size", "1kB"));
        schema.inCatalog(small).execute("CALL system.tidy('${schema}.total')");
        assertThat(schema.column(INDEXES.formatted("bytes"))).isEmpty();
    }

    private long rowsDecodedForChange(String view)
    {
        execute("INSERT INTO dims SELECT * FROM dims WHERE v IN (7, 40000) ORDER BY row_number() OVER (PARTITION BY v) LIMIT 2");
        List<BasicQueryInfo> statements = schema.statementsDuring(view, () -> assertIncremental(view));
        return statements.stream().mapToLong(statement -> schema.trino().finalStatistics(statement.getQueryId()).getPhysicalInputPositions()).sum();
    }

    private List<Path> indexFiles()
            throws IOException
    {
        try (Stream<Path> files = Files.walk(schema.trino().warehouse().resolve(schema.name()))) {
            return files.filter(file -> file.toString().contains("_openivm-index") && Files.isRegularFile(file)).toList();
        }
    }
}
