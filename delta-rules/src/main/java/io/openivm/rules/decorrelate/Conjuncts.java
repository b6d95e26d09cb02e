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
import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.Expression;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.or;

final class Conjuncts
{
    private Conjuncts() {}

    /**
     * The conjuncts of a predicate, where {@code (a AND b) OR (a AND c)} counts as {@code a} and {@code b OR c}.
     */
    static List<Expression> factored(Expression predicate)
    {
        return Expressions.conjuncts(predicate).stream()
                .flatMap(conjunct -> factor(conjunct).stream())
                .collect(toImmutableList());
    }

    private static List<Expression> factor(Expression conjunct)
    {
        List<List<Expression>> alternatives = Expressions.disjuncts(conjunct).stream()
                .map(Expressions::conjuncts)
                .collect(toImmutableList());
        Set<Expression> common = new LinkedHashSet<>(alternatives.getFirst());
        alternatives.forEach(common::retainAll);
        if (common.isEmpty()) {
            return ImmutableList.of(conjunct);
        }
        List<Expression> rests = alternatives.stream()
                .map(terms -> and(terms.stream().filter(term -> !common.contains(term)).collect(toImmutableList())))
                .collect(toImmutableList());
        return rests.contains(TRUE) ? ImmutableList.copyOf(common) : append(ImmutableList.copyOf(common), or(rests));
    }
}
