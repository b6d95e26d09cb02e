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
package io.openivm.rules.decorrelate;

import io.openivm.rules.tree.Plan;

/**
 * What the shape of a plan says about its number of rows.
 */
final class Cardinality
{
    private Cardinality() {}

    static boolean isOne(Plan plan)
    {
        return switch (plan) {
            case Plan.Values values -> values.rows().size() == 1;
            case Plan.Aggregate aggregate -> aggregate.keys().isEmpty();
            case Plan.Project project -> isOne(project.input());
            case Plan.InnerJoin join -> join.conjuncts().isEmpty() && join.children().stream().allMatch(Cardinality::isOne);
            default -> false;
        };
    }

    static boolean isAtMostOne(Plan plan)
    {
        return switch (plan) {
            case Plan.Project project -> isAtMostOne(project.input());
            case Plan.Filter filter -> isAtMostOne(filter.input());
            case Plan.TopN top -> top.partition().isEmpty() && top.count() == 1 && top.ranking() == Plan.TopN.Ranking.ROW_NUMBER;
            default -> isOne(plan);
        };
    }
}
