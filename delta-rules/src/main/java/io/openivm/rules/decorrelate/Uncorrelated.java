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

import com.google.common.collect.ImmutableList;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * A subquery that no longer reads the outer row. Its rows for an outer row are those of the plan that satisfy
 * the conjuncts and, if there is a domain, carry that outer row's values in it.
 *
 * @param plan has the subquery's outputs, and perhaps more
 * @param conjuncts over the plan's outputs and the outer row
 * @param domain the outputs that hold a copy of the {@link Domain}, or none
 */
record Uncorrelated(Plan plan, List<Expression> conjuncts, List<Column> domain)
{
    Uncorrelated
    {
        conjuncts = ImmutableList.copyOf(conjuncts);
        domain = ImmutableList.copyOf(domain);
    }

    static Uncorrelated of(Plan plan)
    {
        return new Uncorrelated(plan, ImmutableList.of(), ImmutableList.of());
    }

    Uncorrelated withPlan(Plan plan)
    {
        return new Uncorrelated(plan, conjuncts, domain);
    }

    /**
     * The outputs that tie a row to outer rows, which every operator above has to pass on.
     */
    List<Column> links()
    {
        Set<String> read = Expressions.references(conjuncts);
        return plan.outputs().stream()
                .filter(column -> read.contains(column.name()) || domain.contains(column))
                .collect(toImmutableList());
    }
}
