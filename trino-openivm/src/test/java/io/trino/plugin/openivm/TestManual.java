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

import io.airlift.configuration.Config;
import io.trino.Session;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.base.OpenIvmConfig;
import io.trino.plugin.openivm.base.OpenIvmSessionProperties;
import io.trino.plugin.openivm.client.TrinoClientConfig;
import io.trino.plugin.openivm.index.IndexConfig;
import io.trino.plugin.openivm.procedure.Procedures;
import io.trino.plugin.openivm.scan.LookupCacheConfig;
import io.trino.plugin.openivm.testing.TestingOpenIvm;
import io.trino.plugin.openivm.view.ViewOptions;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import io.trino.testing.DistributedQueryRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

final class TestManual
{
    private static final Path ROOT = Path.of("..");
    private static final Pattern SQL_BLOCK = Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL);
    private static final Pattern STATEMENT = Pattern.compile("\\s*(?<sql>[^;\\s][^;]*)(?:;(?: +-- gives (?<value>.*))?)?");
    private static final Pattern USE = Pattern.compile("USE (\\w+)\\.(\\w+)");
    private static final Pattern SET_SESSION = Pattern.compile("SET SESSION (\\w+)\\.(\\w+) = (\\w+)");

    @ParameterizedTest
    @ValueSource(strings = {
            "README.md", "docs/sql.md", "docs/pipelines.md", "docs/operations.md", "docs/change-feeds.md", "docs/erasure.md",
            "docs/frozen-rows.md", "docs/expectations.md", "docs/dbt.md",
    })
    void testExamplesRun(String page)
            throws IOException
    {
        List<MatchResult> statements = SQL_BLOCK.matcher(Files.readString(ROOT.resolve(page))).results()
                .flatMap(block -> STATEMENT.matcher(block.group(1).replaceAll("--(?! gives ).*", "")).results())
                .toList();
        assertThat(statements).isNotEmpty();

        DistributedQueryRunner queryRunner = TestingOpenIvm.shared().queryRunner();
        AtomicReference<Session> session = new AtomicReference<>(queryRunner.getDefaultSession());
        for (MatchResult example : statements) {
            String statement = example.group("sql").strip();
            Matcher use = USE.matcher(statement);
            Matcher set = SET_SESSION.matcher(statement);
            if (use.matches()) {
                session.set(Session.builder(session.get()).setCatalog(use.group(1)).setSchema(use.group(2)).build());
            }
            else if (set.matches()) {
                session.set(Session.builder(session.get()).setCatalogSessionProperty(set.group(1), set.group(2), set.group(3)).build());
            }
            else if (example.group("value") != null) {
                assertThat(queryRunner.execute(session.get(), statement).getOnlyValue()).as(statement).hasToString(example.group("value"));
            }
            else {
                assertThatNoException().as(statement).isThrownBy(() -> queryRunner.execute(session.get(), statement));
            }
        }
        queryRunner.execute(session.get(), "DROP SCHEMA IF EXISTS %s CASCADE".formatted(session.get().getSchema().orElseThrow()));
    }

    @Test
    void testPropertiesAreDocumented()
            throws IOException
    {
        List<Class<?>> configs = List.of(OpenIvmConfig.class, TrinoClientConfig.class, BackgroundConfig.class, IndexConfig.class, LookupCacheConfig.class);
        assertDocumented("docs/configuration.md", "`%s`", configs.stream()
                .flatMap(config -> Stream.of(config.getMethods()))
                .filter(method -> method.isAnnotationPresent(Config.class))
                .map(method -> method.getAnnotation(Config.class).value()));
        assertDocumented("docs/configuration.md", "`%s`", new OpenIvmSessionProperties(new OpenIvmConfig()).getSessionProperties().stream().map(PropertyMetadata::getName));
        assertDocumented("docs/sql.md", "`%s`", ViewOptions.NAMES.stream());
    }

    @Test
    void testProceduresAndSystemTablesAreDocumented()
            throws IOException
    {
        TestingOpenIvm trino = TestingOpenIvm.shared();
        assertDocumented("docs/sql.md", "`%s(", trino.getInstance(Procedures.class).all().stream().map(Procedure::getName));
        assertDocumented("docs/sql.md", "`%s`", Stream.of("views", "refresh_history", "refresh_steps")
                .flatMap(table -> trino.queryRunner().execute("SELECT * FROM openivm.system.%s WHERE false".formatted(table)).getColumnNames().stream()));
    }

    private static void assertDocumented(String page, String format, Stream<String> names)
            throws IOException
    {
        String text = Files.readString(ROOT.resolve(page));
        assertThat(names).isNotEmpty().filteredOn(name -> !text.contains(format.formatted(name))).as("missing from " + page).isEmpty();
    }
}
