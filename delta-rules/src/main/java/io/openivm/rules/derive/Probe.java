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
package io.openivm.rules.derive;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;

/**
 * The large side of a join, prepared so that dynamic filters from the small side prune its scans.
 */
public record Probe(Plan rows, List<Expression> conjuncts)
{
    public Plan join(Plan small)
    {
        return new Plan.InnerJoin(ImmutableList.of(rows, small), conjuncts);
    }

    /**
     * Keeps the small side's rows that have no match.
     */
    public Plan outerJoin(Plan small)
    {
        return new Plan.OuterJoin(Plan.OuterJoin.Side.RIGHT, rows, small, conjuncts);
    }
}
