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
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.DecimalArithmetic;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Plans;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;

/**
 * Operators that treat each row alone are their own delta: {@code Δf(R) = f(ΔR)}.
 */
final class LinearRules
{
    private LinearRules() {}

    static Delta project(Plan.Project project, Delta input)
    {
        Set<String> read = Expressions.references(project.expressions());
        List<Column> columns = input.columns().stream().filter(column -> read.contains(column.name())).collect(toImmutableList());
        List<Expression> fallible = project.expressions().stream().filter(new DecimalArithmetic(columns)::mayFail).collect(toImmutableList());
        Delta rows = readyFor(fallible, input.narrow(columns));
        List<Expression> values = Lists.transform(project.expressions(), value -> fallible.contains(value) ? rows.guard(value) : value);
        List<Assignment> assignments = assign(project.outputs(), values);
        return rows.map(new Plan.Project(rows.plan(), append(assignments, Assignment.identity(rows.weight()))), project.outputs());
    }

    static Delta unnest(Plan.Unnest unnest, Delta input)
    {
        Delta rows = readyFor(unnest.expressions(), input);
        List<Expression> expressions = unnest.expressions().stream().map(rows::guard).collect(toImmutableList());
        return rows.map(new Plan.Unnest(rows.plan(), expressions, unnest.elements(), unnest.generator(), unnest.outer()), unnest.outputs());
    }

    static Delta filter(Expression predicate, Delta input)
    {
        List<Expression> conjuncts = Expressions.conjuncts(predicate);
        List<Expression> fallible = conjuncts.stream().filter(Fallibility::mayFailEvenIfTried).collect(toImmutableList());
        Delta rows = keep(input, conjuncts.stream().filter(conjunct -> !fallible.contains(conjunct)).collect(toImmutableList()));
        rows = readyFor(fallible, rows);
        // Guarded together with the conjuncts that may be there to protect them
        return fallible.isEmpty() ? rows : keep(rows, ImmutableList.of(rows.guard(predicate)));
    }

    static Optional<Delta> union(Plan.UnionAll union, Derivation derivation)
    {
        List<Delta> terms = union.children().stream().flatMap(child -> derivation.delta(child).stream()).collect(toImmutableList());
        return terms.isEmpty() ? Optional.empty() : Optional.of(Delta.sum(terms, union.outputs()));
    }

    private static Delta keep(Delta input, List<Expression> conjuncts)
    {
        return new Delta(Plans.filter(input.plan(), conjuncts), input.appendOnly(), input.form());
    }

    private static Delta readyFor(List<Expression> expressions, Delta input)
    {
        return expressions.stream().anyMatch(Fallibility::mayFailEvenIfTried) ? input.withoutPhantoms() : input;
    }
}
