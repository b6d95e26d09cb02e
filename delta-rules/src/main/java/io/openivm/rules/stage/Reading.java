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
package io.openivm.rules.stage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static java.util.Comparator.comparingDouble;

/**
 * The rows of a stage that can matter to one of the scans that read it.
 *
 * @param conjuncts over the columns of the scan and of the cutoffs. They cannot fail, and a row that does not satisfy them makes no difference
 * @param countsRows whether it also matters how many other rows there are
 */
record Reading(Plan.Scan scan, List<Expression> conjuncts, List<Cutoff> cutoffs, List<Partner> partners, boolean countsRows)
{
    Reading countingRows()
    {
        return new Reading(scan, conjuncts, cutoffs, partners, true);
    }

    Reading withoutPartners()
    {
        return new Reading(scan, conjuncts, cutoffs, ImmutableList.of(), countsRows);
    }

    /**
     * The partner that leaves the fewest rows, of those that are joined with one of these fields.
     */
    Optional<Partner> bestPartner(Set<String> fields)
    {
        return partners.stream().filter(partner -> fields.contains(scan.fields().get(partner.column()))).min(comparingDouble(Partner::share));
    }

    /**
     * The fields that the conjuncts read.
     */
    Set<String> testedFields()
    {
        Set<String> tested = Expressions.references(conjuncts);
        return ImmutableSet.copyOf(Maps.filterKeys(scan.fields(), column -> tested.contains(column.name())).values());
    }

    /**
     * Whether a row can matter, given the values of its {@link #testedFields}. Never NULL.
     */
    Expression admits(Expression exists, Function<String, Column> values)
    {
        Set<String> tested = testedFields();
        Map<String, Expression> row = new HashMap<>();
        // A written value may be of a narrower type than its field
        Maps.filterValues(scan.fields(), tested::contains).forEach((column, field) -> row.put(column.name(), cast(values.apply(field).ref(), column.type())));
        return conjuncts.isEmpty() ? exists : coalesce(and(exists, Expressions.substitute(and(conjuncts), row)), FALSE);
    }
}
