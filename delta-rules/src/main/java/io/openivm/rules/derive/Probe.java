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
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static io.openivm.rules.tree.Plans.unionAll;

/**
 * The large side of a join, prepared so that dynamic filters from the small side prune its scans.
 */
public record Probe(Plan rows, List<Expression> conjuncts)
{
    /**
     * The rows of both, for one join, so that the small side is evaluated once. Empty unless they are found in the same way.
     *
     * @param values the columns of the result, over this one's rows. They include all that the exact conjuncts read
     * @param otherValues the same columns over the other's
     */
    public Optional<Probe> unionWith(Probe other, List<Assignment> values, List<Assignment> otherValues)
    {
        if (conjuncts.size() != other.conjuncts.size()) {
            return Optional.empty();
        }
        List<Assignment> own = new ArrayList<>(values);
        List<Assignment> others = new ArrayList<>(otherValues);
        for (int i = 0; i < conjuncts.size(); i++) {
            if (conjuncts.get(i).equals(other.conjuncts.get(i))) {
                continue;
            }
            Optional<Equality> match = Equality.of(conjuncts.get(i));
            Optional<Equality> counterpart = Equality.of(other.conjuncts.get(i));
            Optional<Column> standIn = rows.outputs().stream().filter(column -> match.map(Equality::left).equals(Optional.of(column.ref()))).findFirst();
            if (standIn.isEmpty() || !match.map(Equality::right).equals(counterpart.map(Equality::right))) {
                return Optional.empty();
            }
            own.add(Assignment.identity(standIn.orElseThrow()));
            others.add(new Assignment(standIn.orElseThrow(), counterpart.orElseThrow().left()));
        }
        return Optional.of(new Probe(unionAll(ImmutableList.of(new Plan.Project(rows, own), new Plan.Project(other.rows, others))), conjuncts));
    }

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
