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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.record.Frontier;
import io.trino.plugin.openivm.plan.StoredPlans;
import io.trino.plugin.openivm.source.ReasonCode;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A view whose record says that another release refreshed it last.
 */
final class TestUpgrade
        extends AbstractTestInSchema
{
    @BeforeEach
    void createView()
    {
        execute("CREATE TABLE t AS SELECT 1 k, 10 v", "CREATE MATERIALIZED VIEW mv AS SELECT k, sum(v) v FROM t GROUP BY k HAVING sum(v) > 0");
        schema.check("mv");
    }

    @Test
    void testSamePlanCarriesOn()
    {
        Frontier current = schema.stored("mv").frontier().orElseThrow();
        recordOtherRelease(ImmutableMap.of());
        assertThat(assertIncremental("mv").rowsAdded()).isZero();
        assertThat(schema.stored("mv").frontier().orElseThrow())
                .extracting(Frontier::compilerVersion, Frontier::trinoVersion)
                .containsExactly(current.compilerVersion(), current.trinoVersion());

        recordOtherRelease(ImmutableMap.of());
        execute("INSERT INTO t VALUES (1, 5)");
        assertIncremental("mv");
    }

    @Test
    void testOtherPlanRebuildsOnce()
    {
        StoredStage other = new StoredStage(MaintenancePlan.VIEW_STAGE, "another stage", "other rows", ImmutableMap.of("k", "a", "v", "b"), ImmutableList.of());
        recordOtherRelease(StoredPlans.toAnnotations(new StoredPlan(ImmutableList.of(other))));
        assertRebuilt("mv", ReasonCode.PLAN_CHANGED);
        execute("INSERT INTO t VALUES (1, 5)");
        assertIncremental("mv");
    }

    private void recordOtherRelease(Map<String, String> annotations)
    {
        Frontier last = schema.stored("mv").frontier().orElseThrow();
        Frontier other = new Frontier(last.sources(), last.states(), last.planSignature(), "0.0", "400", last.clock(), last.refreshedAt(), last.annotations());
        ViewCommits.advance(schema.stored("mv"), other.withAnnotations(annotations));
    }
}
