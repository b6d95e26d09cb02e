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
package io.trino.plugin.openivm.engine;

import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import io.trino.plugin.openivm.testing.TestingSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.util.Map;

final class TestFileCaches
        extends AbstractTestInSchema
{
    @Test
    void testWithoutACache()
    {
        assertRefreshesWith("uncached", ImmutableMap.of("iceberg.metadata-cache.enabled", "false"));
    }

    @Test
    void testWithACacheOnDisk(@TempDir Path directory)
    {
        assertRefreshesWith("disk_cached", ImmutableMap.of(
                "fs.cache.enabled", "true",
                "fs.cache.directories", directory.toString(),
                "fs.cache.max-sizes", "100MB"));
    }

    private void assertRefreshesWith(String catalogName, Map<String, String> properties)
    {
        schema.trino().createCatalog(catalogName, properties);
        TestingSchema catalog = schema.inCatalog(catalogName);
        catalog.execute(
                "CREATE TABLE t AS SELECT n % 3 k, n FROM TABLE(sequence(1, 10)) t(n)",
                "CREATE MATERIALIZED VIEW v AS SELECT k, sum(n) total FROM t GROUP BY k");
        catalog.refresh("v");
        catalog.execute("UPDATE t SET k = 7 WHERE n < 3");
        catalog.refresh("v", "incremental");
        catalog.assertMatchesQuery("v");
    }
}
