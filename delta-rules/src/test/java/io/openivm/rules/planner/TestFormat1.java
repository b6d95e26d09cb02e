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
package io.openivm.rules.planner;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.testing.Database;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

import static com.google.common.io.Resources.getResource;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Queries with the signatures that the first release stored for them. A query that no longer compiles to its own
 * is rebuilt after an upgrade, so never rewrite the file.
 */
final class TestFormat1
{
    private final Database database = new Database();

    TestFormat1()
    {
        Stream.of("t1", "t2", "t3").map("CREATE TABLE %s (k bigint, v bigint, s varchar, d double)"::formatted).forEach(database::execute);
    }

    @Test
    void testEveryStageIsKept()
            throws IOException
    {
        assertThat(Resources.readLines(getResource("plans/format-1-signatures.txt"), UTF_8)).isNotEmpty().filteredOn(line -> {
            List<String> parts = Splitter.on(' ').limit(2).splitToList(line);
            MaintenancePlan plan = ViewCompiler.compile(Database.viewQuery(parts.getLast()), database);
            StoredPlan stored = plan.inFormat1(parts.getFirst());
            return !plan.replan(stored, Statistics.NONE).carryOver(stored, _ -> true, _ -> true).values().stream().allMatch(Carryover.Kept.class::isInstance);
        }).isEmpty();
    }

    @Test
    void testOtherSignatureKeepsNothing()
    {
        assertThat(ViewCompiler.compile(Database.viewQuery("SELECT k FROM t1"), database).inFormat1("other")).isEqualTo(StoredPlan.NONE);
    }
}
