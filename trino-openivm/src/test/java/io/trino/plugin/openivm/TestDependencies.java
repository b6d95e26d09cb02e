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

import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import org.junit.jupiter.api.Test;

import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

final class TestDependencies
        extends AbstractTestInSchema
{
    @Test
    void testThroughViewsOfBothKinds()
    {
        execute("CREATE TABLE t AS SELECT 1 AS k",
                "CREATE VIEW \"a (view)\" AS TABLE t",
                "CREATE MATERIALIZED VIEW mv AS SELECT k FROM \"a (view)\"",
                "CREATE MATERIALIZED VIEW top AS WITH w AS (TABLE mv) SELECT w.k FROM w, t, iceberg.${schema}.t, tpch.tiny.region",
                "REFRESH MATERIALIZED VIEW mv");

        assertThat(schema.column(
                """
                SELECT format('%s: %s, %s, %s', view_name, replace(source, '${schema}', 's'), depth, source_type)
                FROM system.dependencies WHERE schema_name = '${schema}'
                """))
                .containsExactlyInAnyOrder(
                        "mv: openivm.s.a (view), 1, view",
                        "mv: openivm.s.t, 2, table",
                        "top: openivm.s.mv, 1, materialized_view",
                        "top: openivm.s.t, 1, table",
                        "top: tpch.tiny.region, 1, null",
                        "top: openivm.s.a (view), 2, view");

        String chart = (String) schema.value("SELECT mermaid FROM TABLE(system.graph('${schema}'))");
        assertThat(chart.replace(schema.name(), "s").replaceAll("\\d{4}-\\S+Z", "TIME")).isEqualTo(
                """
                flowchart LR
                    n0[("openivm.s.t")]
                    n1(["openivm.s.a #40;view#41;"])
                    n2["openivm.s.mv<br/>lag 0s<br/>last refresh TIME"]
                    n3[("tpch.tiny.region")]
                    n4["openivm.s.top<br/>never refreshed"]
                    n0 --> n1
                    n1 --> n2
                    n2 --> n4
                    n0 --> n4
                    n3 --> n4
                """);
        schema.assertFails("SELECT * FROM TABLE(system.graph('missing'))").hasErrorCode(SCHEMA_NOT_FOUND);
    }
}
