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

import com.google.common.base.VerifyException;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.Version;
import io.openivm.rules.stage.RuleKind;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import org.junit.jupiter.api.Test;

import java.util.Optional;

import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Sql.isNull;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestPlanValidator
{
    private final Column key = Column.create("k", SqlType.BIGINT);
    private final Plan table = new Plan.Scan(new Input.Source(new TableName("c", "s", "t"), Optional.empty()), Version.CURRENT, ImmutableMap.of(key, "k"));
    private final Plan distinct = new Plan.Aggregate(table, ImmutableList.of(key), ImmutableList.of());

    @Test
    void testUnknownColumn()
    {
        Plan filter = new Plan.Filter(table, isNull(key.copy().ref()));
        assertThatThrownBy(() -> PlanValidator.checkLogical(new BoundQuery(filter, ImmutableList.of("k"))))
                .isInstanceOf(VerifyException.class)
                .hasMessageContaining("which its inputs lack");
    }

    @Test
    void testStateThatIsNotStored()
    {
        assertThatThrownBy(() -> PlanValidator.checkState(new StatePlan(ImmutableList.of(view(new Plan.Filter(distinct, isNull(key.ref())))))))
                .hasMessageContaining("operator with state below its own");
    }

    @Test
    void testStageThatIsReadTooEarly()
    {
        Plan scan = new Plan.Scan(new Input.State("later"), Version.CURRENT, ImmutableMap.of(key, "k"));
        assertThatThrownBy(() -> PlanValidator.checkState(new StatePlan(ImmutableList.of(view(scan))))).hasMessageContaining("does not come before it");
    }

    @Test
    void testRuleThatDoesNotApply()
    {
        assertThatThrownBy(() -> PlanValidator.checkRules(new RulePlan(ImmutableList.of(new RulePlan.Entry(view(distinct), RuleKind.APPLY_DELTA)))))
                .hasMessageContaining("cannot be kept by APPLY_DELTA");
    }

    private StoredOperator view(Plan operator)
    {
        return new StoredOperator(MaintenancePlan.VIEW_STAGE, operator, identities(ImmutableList.of(key)), ImmutableList.of("k"));
    }
}
