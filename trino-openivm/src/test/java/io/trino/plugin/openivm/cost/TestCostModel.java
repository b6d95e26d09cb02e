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
package io.trino.plugin.openivm.cost;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageEstimate;
import io.openivm.rules.spi.Version;
import io.openivm.rules.testing.Database;
import io.trino.plugin.openivm.cost.CostModel.Surveyor;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Table;
import org.junit.jupiter.api.Test;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static io.airlift.json.JsonCodec.jsonCodec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

final class TestCostModel
{
    private static final Map<String, Long> ROWS = ImmutableMap.of("facts", 10_000_000L, "today", 500L, "shops", 1_000L);
    private static final String JOIN = "SELECT id, amount, city FROM facts JOIN shops USING (shop)";
    private static final String TOTALS = "SELECT shop, sum(amount) total FROM facts GROUP BY shop";

    private final Database database = new Database()
            .execute("CREATE TABLE facts (id bigint, shop bigint, amount bigint)")
            .execute("CREATE TABLE today (id bigint, shop bigint, amount bigint)")
            .execute("CREATE TABLE shops (shop bigint, city varchar)");

    @Test
    void testUnionAdds()
    {
        assertThat(model("SELECT * FROM facts UNION ALL SELECT * FROM today", 10_000_000, "today", new Change(500, 0)).choose(Surveyor.NONE).method())
                .isEqualTo(Method.DELTA);
    }

    @Test
    void testJoinMultipliesWhatIsLeftAfterNetting()
    {
        CostModel replaced = model(JOIN, 10_000_000, "shops", new Change(1_000, 1_000));
        assertThat(replaced.choose((_, _) -> Optional.of(List.of(2L))).method()).isEqualTo(Method.DELTA);
        assertThat(replaced.choose((_, _) -> Optional.of(List.of(2_000L))).method()).isEqualTo(Method.REBUILD);
    }

    @Test
    void testSmallChangeIsNotSurveyed()
    {
        StageChoice choice = model(JOIN, 10_000_000, "facts", new Change(5_000, 5_000)).choose((_, _) -> fail("surveyed"));
        assertThat(choice.method()).isEqualTo(Method.DELTA);
        assertThat(choice.costs().orElseThrow().delta().multipliedBy(5)).isLessThan(choice.costs().orElseThrow().recompute());
    }

    @Test
    void testChangeOfOtherKeysLeavesAFilteredSideAlone()
    {
        String query = "SELECT * FROM today t WHERE NOT EXISTS (SELECT * FROM facts f WHERE f.id = t.id AND f.shop <> t.shop)";
        StageEstimate work = model(query, 500, "facts", new Change(10_000, 10_000)).delta().costs().orElseThrow().work();
        assertThat(work.changedShare()).isLessThan(0.01);
        assertThat(work.delta()).isLessThan(work.query() / 2);
    }

    @Test
    void testTextKeysAreNoticed()
    {
        ImmutableMap.of(
                        JOIN, false,
                        "SELECT a.shop FROM shops a JOIN shops b ON a.city = b.city", true,
                        "SELECT shop, rank() OVER (PARTITION BY city ORDER BY shop) place FROM shops", true,
                        "SELECT city, count(*) n FROM shops GROUP BY city", false)
                .forEach((query, expected) -> assertThat(model(query, 1_000, "shops", new Change(1, 1)).delta().costs().orElseThrow().work().hasTextKeys())
                        .as(query)
                        .isEqualTo(expected));
    }

    @Test
    void testSmallResultIsComparedAndLargeOneRewritten()
    {
        Change everything = new Change(10_000_000, 10_000_000);
        assertThat(model(TOTALS, 1_000, "facts", everything).choose(Surveyor.NONE).method()).isEqualTo(Method.RECOMPUTE);
        assertThat(model("SELECT * FROM facts", 10_000_000, "facts", everything).choose(Surveyor.NONE).method()).isEqualTo(Method.REBUILD);
    }

    @Test
    void testMeasurementsCorrectTheEstimate()
    {
        Change oneShop = new Change(1, 1);
        StageChoice first = model(JOIN, 10_000_000, "shops", oneShop).choose(Surveyor.NONE);
        assertThat(first.method()).isEqualTo(Method.DELTA);
        StageEstimate estimate = first.costs().orElseThrow().work();
        double work = CostModel.workOf(Method.DELTA, estimate);

        for (StageTimings timings : List.of(StageTimings.NONE.afterDelta(work, estimate.reachedRows(), 100_000), StageTimings.NONE.afterFailure(work))) {
            int rebuilds = 0;
            while (rebuilds < 100 && model(JOIN, 10_000_000, "shops", oneShop, timings).choose(Surveyor.NONE).method() == Method.REBUILD) {
                timings = timings.afterWhole(CostModel.workOf(Method.REBUILD, estimate), 10_000, true);
                rebuilds++;
            }
            assertThat(rebuilds).as("rebuilds before the delta is measured again").isEqualTo(8);
        }
    }

    @Test
    void testColdStartDoesNotCondemnTheDelta()
    {
        StageTimings timings = StageTimings.NONE.afterDelta(100, 1, 3_000);
        assertThat(model(JOIN, 10_000_000, "facts", new Change(100_000, 0), timings).choose(Surveyor.NONE).method()).isEqualTo(Method.DELTA);
    }

    @Test
    void testSlowDeltaSaysLittleOfAFarSmallerChange()
    {
        Change large = new Change(50_000, 50_000);
        String query = "SELECT a.shop, sum(b.amount) total FROM facts a JOIN facts b ON a.id = b.id GROUP BY 1";
        StageEstimate work = model(query, 1_000, "facts", large).delta().costs().orElseThrow().work();
        StageTimings timings = StageTimings.NONE
                .afterWhole(CostModel.workOf(Method.REBUILD, work), 5_000, false)
                .afterDelta(CostModel.workOf(Method.DELTA, work), work.reachedRows(), 20_000);
        assertThat(model(query, 1_000, "facts", new Change(20_000, 20_000), timings).choose(Surveyor.NONE).method()).isEqualTo(Method.RECOMPUTE);
        assertThat(model(query, 1_000, "facts", new Change(100, 100), timings).choose(Surveyor.NONE).method()).isEqualTo(Method.DELTA);
    }

    @Test
    void testStoredSampleWithoutRowsStillCounts()
    {
        StageTimings stored = jsonCodec(StageTimings.class).fromJson("{\"deltas\": [{\"work\": 2000000, \"millis\": 20000}], \"skippedDeltas\": 0}");
        assertThat(stored.deltaMillis(2_000_000, 1)).isGreaterThan(19_000);
    }

    @Test
    void testRebuiltStateCostsItsReaders()
    {
        String lows = "SELECT id, shop, min(amount) OVER (PARTITION BY shop ORDER BY id ROWS 99 PRECEDING) low FROM facts";
        assertThat(choiceAfterSlowDelta(lows)).isEqualTo(Method.REBUILD);
        assertThat(choiceAfterSlowDelta("SELECT id, low, city FROM (%s) JOIN shops USING (shop)".formatted(lows))).isEqualTo(Method.DELTA);
    }

    private Method choiceAfterSlowDelta(String query)
    {
        Change change = new Change(10_000, 0);
        StageEstimate work = model(query, 10_000_000, "facts", change).delta().costs().orElseThrow().work();
        StageTimings timings = StageTimings.NONE
                .afterWhole(CostModel.workOf(Method.REBUILD, work), 10_000, false)
                .afterDelta(CostModel.workOf(Method.DELTA, work), work.reachedRows(), 16_000);
        return model(query, 10_000_000, "facts", change, timings).choose(Surveyor.NONE).method();
    }

    private CostModel model(String query, long storedRows, String changed, Change change)
    {
        return model(query, storedRows, changed, change, StageTimings.NONE);
    }

    private CostModel model(String query, long storedRows, String changed, Change change, StageTimings timings)
    {
        Stage stage = ViewCompiler.compile(Database.viewQuery(query), database).stages().getFirst();
        return new CostModel(stage, new Sizes(storedRows, changed, change), timings, false);
    }

    private record Sizes(long storedRows, String changed, Change change)
            implements Inputs
    {
        @Override
        public Relation read(Input input, Version version)
        {
            return new Table(QualifiedName.of("unread"));
        }

        @Override
        public Change change(Input input)
        {
            return input instanceof Input.Source source && source.name().table().equals(changed) ? change : Change.NONE;
        }

        @Override
        public long rows(Input input)
        {
            return input instanceof Input.Source source ? ROWS.get(source.name().table()) : storedRows;
        }

        @Override
        public OptionalLong distinctValues(Input input, String field)
        {
            return field.equals("id") ? OptionalLong.of(rows(input)) : OptionalLong.empty();
        }

        @Override
        public ZonedDateTime clock(Version version)
        {
            return Instant.EPOCH.atZone(ZoneOffset.UTC);
        }
    }
}
