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
package io.openivm.rules.analysis;

import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.sourcesOf;

/**
 * Which joins match a row at most once.
 */
public final class Uniqueness
{
    private Uniqueness() {}

    /**
     * Whether no left row can satisfy the conjuncts with two right ones.
     */
    public static boolean matchesOnce(Plan left, Plan right, List<Expression> conjuncts)
    {
        // A coercion could make two values equal
        List<Equality> equalities = Equality.between(conjuncts, left, right);
        return isUnique(right, namesOf(right.outputs().stream()
                .filter(key -> left.outputs().stream()
                        .filter(other -> other.type().equals(key.type()))
                        .anyMatch(other -> equalities.contains(new Equality(other.ref(), key.ref()))))
                .collect(toImmutableList())));
    }

    private static boolean isUnique(Plan plan, Set<String> columns)
    {
        return switch (plan) {
            case Plan.Scan scan -> scan.key().filter(key -> columns.containsAll(namesOf(key))).isPresent();
            case Plan.Aggregate aggregate -> columns.containsAll(namesOf(aggregate.keys()));
            case Plan.Filter filter -> isUnique(filter.input(), columns);
            case Plan.Project project -> isUnique(project.input(), sourcesOf(project.assignments(), columns));
            default -> false;
        };
    }
}
