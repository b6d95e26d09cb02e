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

import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import static io.trino.spi.StandardErrorCode.VIEW_IS_STALE;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The finer points that the manual makes about sources. {@link TestScheduler#testFirstLooks} has those about the scheduler.
 */
final class TestDocumentedBehaviour
        extends AbstractTestInSchema
{
    private static final String OPTIMIZE = "ALTER TABLE t EXECUTE optimize";

    @BeforeEach
    void createTable()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v");
    }

    @Test
    void testStarInOrdinaryViewFollowsItsTable()
    {
        execute("CREATE VIEW plain AS SELECT * FROM t", "CREATE MATERIALIZED VIEW mv AS SELECT * FROM plain");
        schema.check("mv");
        execute("ALTER TABLE t ADD COLUMN w integer", "INSERT INTO t VALUES (2, 3)");
        schema.assertFails("TABLE plain").hasErrorCode(VIEW_IS_STALE);
        schema.assertFails("REFRESH MATERIALIZED VIEW mv").hasMessageContaining("plain' is stale");

        execute("CREATE OR REPLACE VIEW plain AS SELECT * FROM t");
        assertThat(schema.refresh("mv").decision().code()).isEqualTo(ReasonCode.VIEW_CHANGED);
        schema.assertSameRows("TABLE mv", "SELECT v FROM t");
    }

    @Test
    void testOnlyAnotherTableIsAReplacedSource()
    {
        execute("CREATE MATERIALIZED VIEW up AS TABLE t", "CREATE MATERIALIZED VIEW mv AS TABLE up", "REFRESH MATERIALIZED VIEW mv");
        execute("CREATE OR REPLACE TABLE t AS SELECT 2 AS v");
        assertRefresh("up", Decision.Method.INCREMENTAL, ReasonCode.SOURCES_CHANGED);

        execute("CREATE OR REPLACE MATERIALIZED VIEW up AS SELECT v + 1 AS v FROM t");
        assertThat(schema.value("SELECT change FROM \"mv$sources\"")).isEqualTo("source_replaced");
        assertRefresh("mv", Decision.Method.INCREMENTAL, ReasonCode.SOURCES_CHANGED);

        execute("DROP MATERIALIZED VIEW up", "CREATE MATERIALIZED VIEW up AS TABLE t");
        assertRebuilt("mv", ReasonCode.SOURCE_REPLACED);
    }

    @Test
    void testOnlyACompactionThatKeepsValuesNeedsNoWork()
    {
        execute("INSERT INTO t VALUES 2", "CREATE MATERIALIZED VIEW mv AS TABLE t", "REFRESH MATERIALIZED VIEW mv", OPTIMIZE);
        assertRefresh("mv", Decision.Method.NOOP, ReasonCode.COMPACTION);

        execute("UPDATE t SET v = v");
        assertRefresh("mv", Decision.Method.INCREMENTAL, ReasonCode.SOURCES_CHANGED);

        execute("ALTER TABLE t ADD COLUMN m map(integer, integer)", "ALTER TABLE t SET PROPERTIES format = 'AVRO'", OPTIMIZE);
        assertThat(schema.refresh("mv").decision().code()).isEqualTo(ReasonCode.SOURCES_CHANGED);
    }
}
