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
package io.openivm.rules.bind;

import com.google.common.collect.Sets;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;

import java.util.Set;
import java.util.function.Supplier;

/**
 * Stops on a query that is too large to maintain. Each use of a {@code WITH} query or a view is a copy, so a short text can stand for a huge plan.
 */
final class SizeLimits
{
    private static final int MAX_RELATIONS = 2_000;
    private static final int MAX_NESTING = 64;
    private static final int MAX_OPERATORS = 10_000;

    private int relations;
    private int nesting;

    void countRelation()
    {
        relations++;
        if (relations > MAX_RELATIONS) {
            throw tooLarge("has more than %s tables, joins and subqueries".formatted(MAX_RELATIONS));
        }
    }

    <T> T nested(Supplier<T> query)
    {
        nesting++;
        if (nesting > MAX_NESTING) {
            throw tooLarge("is nested more than %s levels deep".formatted(MAX_NESTING));
        }
        T result = query.get();
        nesting--;
        return result;
    }

    static Plan checkOperators(Plan plan)
    {
        countOperators(plan, 0, Sets.newIdentityHashSet());
        return plan;
    }

    private static int countOperators(Plan plan, int before, Set<Plan> shared)
    {
        if (before >= MAX_OPERATORS) {
            throw tooLarge("needs more than %s operators".formatted(MAX_OPERATORS));
        }
        int count = before + 1;
        if (!(plan instanceof Plan.Shared) || shared.add(plan)) {
            for (Plan child : plan.children()) {
                count = countOperators(child, count, shared);
            }
        }
        return count;
    }

    private static NotIncrementalException tooLarge(String excess)
    {
        return new NotIncrementalException(
                "The query %s once its views and WITH queries are expanded; make a part of it a materialized view of its own".formatted(excess));
    }
}
