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
package io.openivm.tests.faults;

import io.openivm.server.client.SqlClient;
import io.openivm.tests.SalesView;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.Isolated;

import java.nio.file.Files;
import java.util.Collection;
import java.util.List;

import static io.openivm.tests.faults.Clusters.KEY_STORE_PASSWORD;
import static io.openivm.tests.faults.Clusters.SERVICE_USER;
import static io.openivm.tests.faults.Clusters.passwordOf;
import static io.openivm.tests.services.Services.REST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * The rules for alice, bob and the service user in {@code secured/rules.json} are those of {@code docs/security.md}.
 */
@Isolated
@Execution(SAME_THREAD)
final class TestSecuredServer
{
    private Clusters.Secured server;
    private SqlClient admin;

    @BeforeEach
    void connect()
            throws Exception
    {
        server = Clusters.secured();
        admin = server.connect("admin");
    }

    @AfterEach
    void disconnect()
    {
        admin.close();
    }

    @Test
    void testSmallestRules()
            throws Exception
    {
        try (SqlClient alice = server.connect("alice"); SqlClient bob = server.connect("bob"); SqlClient carol = server.connect("carol")) {
            SalesView view = SalesView.create(admin, REST, "shop");
            admin.execute("DROP MATERIALIZED VIEW " + view.name());
            view.through(alice).createView();
            view.through(bob).refresh("auto");
            view.assertCurrent();

            view.insert();
            admin.execute("DELETE FROM %s WHERE id < 20".formatted(view.table()));
            assertThatThrownBy(() -> view.through(carol).refresh("auto")).hasMessageContaining("Access Denied: Cannot refresh materialized view");
            view.through(bob).refresh("incremental");
            view.assertCurrent();
            assertThat(view.through(carol).storedRows()).isEqualTo(view.storedRows());
            assertThatThrownBy(() -> bob.execute("TABLE " + view.table())).hasMessageContaining("Access Denied");
            assertThat(admin.query("SELECT DISTINCT user FROM system.runtime.queries WHERE source = 'openivm' AND query LIKE '%shop%'").onlyColumn(String.class))
                    .containsExactlyInAnyOrder("admin", "alice");
        }

        assertThat(admin.query("SELECT query FROM system.runtime.queries").onlyColumn(String.class))
                .anyMatch(sql -> sql.contains("openivm__totals$"))
                .noneMatch(sql -> sql.contains(passwordOf(SERVICE_USER)) || sql.contains("openivm_token"));
        assertThat(Files.readString(server.server().coordinator().log()))
                .doesNotContain(passwordOf(SERVICE_USER), KEY_STORE_PASSWORD, "openivm_token");
    }

    @Test
    void testWrongPasswordInCatalogFile()
    {
        SalesView.create(admin, REST, "mistyped");
        assertThatThrownBy(() -> admin.execute("CALL %s.system.refresh('mistyped.totals', 'full')".formatted(Clusters.MISTYPED)))
                .hasMessageContainingAll("mistyped.totals", "Authentication failed", "openivm.trino")
                .hasMessageNotContaining(Clusters.WRONG_PASSWORD);
    }

    @Test
    void testOwnerThatMayNotBeImpersonated()
    {
        admin.execute("CREATE SCHEMA %s.carols".formatted(REST));
        try (SqlClient carol = server.connect("carol")) {
            assertThatThrownBy(() -> {
                carol.execute("CREATE MATERIALIZED VIEW %s.carols.one AS SELECT 1 AS id".formatted(REST));
                carol.execute("REFRESH MATERIALIZED VIEW %s.carols.one".formatted(REST));
            })
                    .hasMessageContaining("User refresher cannot impersonate user carol")
                    .hasMessageNotContaining(passwordOf(SERVICE_USER));
        }
    }

    @Test
    void testResourceGroupWithOneSlot()
    {
        try (SqlClient cramped = server.connect("cramped"); SqlClient single = server.connect("single")) {
            SalesView view = SalesView.create(admin, REST, "queued");
            Collection<List<Object>> before = view.storedRows();
            view.insert();

            admin.execute("ALTER MATERIALIZED VIEW %s SET AUTHORIZATION cramped".formatted(view.name()));
            assertThatThrownBy(() -> view.through(cramped).refresh("auto")).hasMessageContaining("give queries with source 'openivm' a resource group of their own");
            assertThat(view.storedRows()).isEqualTo(before);

            // This user has one slot too, but comes after the selector for the source
            admin.execute("ALTER MATERIALIZED VIEW %s SET AUTHORIZATION single".formatted(view.name()));
            view.through(single).refresh("auto");
            view.assertCurrent();
        }
    }
}
