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

import com.google.common.collect.ImmutableMap;
import com.sun.net.httpserver.HttpServer;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingSchema;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_CONNECTION_FAILED;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_UNSUPPORTED_FORMAT;
import static io.trino.spi.StandardErrorCode.AMBIGUOUS_NAME;
import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestUserMistakes
        extends AbstractTestInSchema
{
    @BeforeEach
    void createView()
    {
        execute("CREATE TABLE t AS SELECT 1 x", "CREATE VIEW plain AS TABLE t", "CREATE MATERIALIZED VIEW v AS TABLE t");
    }

    @Test
    void testViewArgument()
    {
        schema.assertFails("CALL openivm.refresh('${schema}.vv')").hasErrorCode(TABLE_NOT_FOUND).hasMessageContaining(schema.name() + ".vv");
        schema.assertFails("CALL openivm.refresh('no_such_schema.v')").hasErrorCode(TABLE_NOT_FOUND);
        schema.assertFails("CALL openivm.refresh('no_such_view')").hasErrorCode(TABLE_NOT_FOUND).hasMessageContaining("no_such_view");
        schema.assertFails("CALL openivm.refresh('${schema}.t')").hasErrorCode(NOT_SUPPORTED).hasMessageContaining("is a table");
        schema.assertFails("CALL openivm.refresh('${schema}.plain')").hasErrorCode(NOT_SUPPORTED).hasMessageContaining("is an ordinary view");
        schema.assertFails("CALL openivm.refresh('iceberg.${schema}.v')").hasErrorCode(INVALID_PROCEDURE_ARGUMENT);
        for (String argument : List.of("NULL", "''", "'a.b.c.d'", "'a.'", "'\"a'", "'a b'")) {
            schema.assertFails("CALL openivm.refresh(%s)".formatted(argument)).hasErrorCode(INVALID_PROCEDURE_ARGUMENT);
        }
        execute("CALL openivm.system.refresh('OpenIVM.\"${schema}\".V')");
        assertThat(schema.freshness("v")).isEqualTo("FRESH");
    }

    @Test
    void testBareName()
    {
        String name = "\"%s daily\"".formatted(schema.name());
        String call = "CALL openivm.refresh('%s')".formatted(name);
        execute("CREATE MATERIALIZED VIEW %s AS TABLE t".formatted(name), call);
        assertThat(schema.freshness(schema.name() + " daily")).isEqualTo("FRESH");
        try (TestingSchema other = TestingSchema.create()) {
            other.execute("CREATE MATERIALIZED VIEW %s AS SELECT 1 x".formatted(name));
            schema.assertFails(call).hasErrorCode(AMBIGUOUS_NAME).hasMessageContaining(other.name());
        }
    }

    @Test
    void testModesAndProperties()
    {
        schema.assertFails("CALL system.refresh('${schema}.v', 'fast')").hasErrorCode(INVALID_PROCEDURE_ARGUMENT).hasMessageContaining("'auto', 'incremental' or 'full'");
        schema.assertFails("CALL system.refresh('${schema}.v', 'auto', 'all')").hasErrorCode(INVALID_PROCEDURE_ARGUMENT);
        for (String property : List.of("refresh_mod = 'auto'", "refresh_mode = 'fast'", "target_lag = '5 minutes'", "target_lag = '0s'", "retain_sources = '7'", "format_version = 1")) {
            schema.assertFails("CREATE MATERIALIZED VIEW w WITH (%s) AS TABLE t".formatted(property)).hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY);
        }
        schema.assertFails("CREATE MATERIALIZED VIEW w WITH (partitioning = ARRAY['y']) AS TABLE t").hasErrorCode(INVALID_TABLE_PROPERTY);
        schema.assertFails("CREATE MATERIALIZED VIEW no_such_schema.w AS TABLE t").hasErrorCode(SCHEMA_NOT_FOUND);
        schema.assertFails("ALTER MATERIALIZED VIEW v SET PROPERTIES format = 'ORC'").hasErrorCode(NOT_SUPPORTED).hasMessageContaining("CREATE OR REPLACE");

        for (String property : List.of("sorted_by = ARRAY['y']", "location = 'nowhere'", "location = 'nowhere://a/b'", "data_location = 'nowhere'")) {
            schema.assertFails("CREATE MATERIALIZED VIEW w WITH (%s) AS TABLE t".formatted(property)).hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY);
        }
        for (String name : List.of("no_such_property", "openivm.no_such_property", "no_such_catalog.a", "join_distribution_type")) {
            String property = "refresh_session_properties = MAP(ARRAY['%s'], ARRAY['1'])".formatted(name);
            schema.assertFails("CREATE MATERIALIZED VIEW w WITH (%s) AS TABLE t".formatted(property)).hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY);
            schema.assertFails("ALTER MATERIALIZED VIEW v SET PROPERTIES " + property)
                    .hasErrorCode(INVALID_MATERIALIZED_VIEW_PROPERTY)
                    .hasMessageContaining("refresh_session_properties");
        }
        execute("ALTER MATERIALIZED VIEW v SET PROPERTIES refresh_session_properties = MAP(ARRAY['join_distribution_type'], ARRAY['PARTITIONED'])");
        schema.check("v");
    }

    @Test
    void testDescribePendingRows()
    {
        assertThat(schema.query("DESCRIBE \"v$pending\"").project("Column").getOnlyColumn()).containsExactly("x", "$weight");
        schema.assertFails("DESCRIBE \"t$pending\"").hasErrorCode(TABLE_NOT_FOUND);
    }

    @Test
    void testWrongUrl()
            throws IOException
    {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.start();
        try {
            schema.trino().createCatalog("misdirected", ImmutableMap.of("openivm.trino.url", "http://127.0.0.1:" + server.getAddress().getPort()));
            schema.inCatalog("misdirected").assertFails("REFRESH MATERIALIZED VIEW v")
                    .hasErrorCode(OPENIVM_CONNECTION_FAILED)
                    .hasMessageContaining(schema.name() + ".v")
                    .hasMessageContaining("openivm.trino.url");
        }
        finally {
            server.stop(0);
        }
    }

    @Test
    void testOtherTrinoVersion()
    {
        ConnectorContext context = new ConnectorContext()
        {
            @Override
            public String getSpiVersion()
            {
                return "482";
            }
        };
        ConnectorFactory factory = getOnlyElement(new OpenIvmPlugin().getConnectorFactories());
        assertThatThrownBy(() -> factory.create("openivm", ImmutableMap.of(), context)).hasMessageContainingAll("482", "483", "openivm");
    }

    @Test
    void testNewerFormatIsRefused()
    {
        execute("ALTER TABLE iceberg.${schema}.v SET PROPERTIES extra_properties = MAP(ARRAY['openivm.format-version'], ARRAY['99'])");
        List<Object> snapshots = schema.snapshots("v");
        schema.assertFails("CALL system.refresh('${schema}.v')").hasErrorCode(OPENIVM_UNSUPPORTED_FORMAT).hasMessageContaining("Upgrade");
        assertThat(schema.snapshots("v")).isEqualTo(snapshots);
        assertThat(schema.column("SHOW TABLES")).contains("t", "v");
        schema.assertFails("DROP SCHEMA ${schema} CASCADE").hasErrorCode(OPENIVM_UNSUPPORTED_FORMAT);
        execute("DROP TABLE iceberg.${schema}.v");
    }
}
