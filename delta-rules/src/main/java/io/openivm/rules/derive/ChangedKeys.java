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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.equal;

/**
 * The join keys in the change of a join's right input, each once.
 *
 * @param conjuncts match a left row to at most one of them
 */
record ChangedKeys(Plan rows, List<Expression> conjuncts)
{
    /**
     * Empty if the join has no keys.
     */
    static Optional<ChangedKeys> of(Plan left, Delta right, List<Expression> conjuncts)
    {
        List<Equality> keys = Equality.between(conjuncts, left, right.plan());
        if (keys.isEmpty()) {
            return Optional.empty();
        }
        // Keys are made distinct in the type that they are compared in, or a left row could match two of them
        List<Assignment> values = keys.stream()
                .map(key -> Assignment.of("key", SqlType.UNKNOWN, Expressions.inCommonType(key.right(), key.left(), left.outputs())))
                .collect(toImmutableList());
        return Optional.of(new ChangedKeys(
                new Plan.Aggregate(new Plan.Project(right.plan(), values), columnsOf(values), ImmutableList.of()),
                zip(keys, values, (key, value) -> equal(key.left(), value.column().ref()))));
    }
}
