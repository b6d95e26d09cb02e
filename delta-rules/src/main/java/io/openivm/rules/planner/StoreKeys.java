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
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.planner.Choices.Candidate;
import io.openivm.rules.planner.Choices.Estimate;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Trim;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.withExpressions;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.equal;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * Stores a table's rows with their join key, and in its order, where that key is computed in a way that no lookup can undo, as by {@code lower(email)}.
 */
final class StoreKeys
{
    // Sorting and writing rows costs several times what joining them does
    private static final double MAX_STORED_SHARE = 0.1;
    // These cannot fail, and keep the type of a varchar
    private static final Set<String> TEXT_FUNCTIONS = ImmutableSet.of("lower", "upper", "ltrim", "rtrim");

    private final Sizes sizes;
    private final Choices choices;

    StoreKeys(Sizes sizes, Choices choices)
    {
        this.sizes = requireNonNull(sizes, "sizes is null");
        this.choices = requireNonNull(choices, "choices is null");
    }

    Plan rewrite(Plan plan)
    {
        if (!(plan instanceof Plan.Join)) {
            return plan;
        }
        Plan join = plan;
        for (int input = 0; input < plan.children().size(); input++) {
            join = choices.rewrite(StateOption.STORED_KEYS, join, candidates(join, input));
        }
        return select(join, plan.outputs());
    }

    private List<Candidate> candidates(Plan join, int input)
    {
        Plan rows = join.children().get(input);
        boolean isOneTable = nodesOf(rows).stream().allMatch(node -> node instanceof Plan.Scan || node instanceof Plan.Filter || node instanceof Plan.Project);
        if (!isOneTable || !RewriteByCost.canBeStoredApart(rows)) {
            return ImmutableList.of();
        }
        return join.children().stream()
                .filter(other -> other != rows && !Lookups.prunes(rows, join.expressions(), other))
                .flatMap(other -> Equality.between(join.expressions(), rows, other).stream()
                        .flatMap(equality -> keyOf(equality.left(), rows).map(key -> candidate(join, input, equality, key, estimate(join, rows, other))).stream()))
                .toList();
    }

    // A filter that is only guessed at may leave all the rows
    private Estimate estimate(Plan join, Plan rows, Plan other)
    {
        double stored = sizes.tableRows(rows);
        if (join.children().stream().anyMatch(third -> third != rows && sizes.tableRows(third) >= stored && Lookups.prunes(rows, join.expressions(), third))) {
            return new Estimate(0, "a larger table looks its rows up by another key");
        }
        return new Estimate(
                min(sizes.lookupWork(rows) / Sizes.STATEMENT_WORK, MAX_STORED_SHARE * sizes.tableRows(other) / max(stored, 1)),
                "it stores up to %s rows, for a table of %s to look up".formatted(Sizes.text(stored), Sizes.text(sizes.tableRows(other))));
    }

    private static Optional<Assignment> keyOf(Expression operand, Plan rows)
    {
        Optional<Assignment> column = rows.outputs().stream()
                .filter(output -> output.ref().equals(operand) && !Lookups.pruningKeys(ImmutableList.of(output)).isEmpty())
                .map(Assignment::identity)
                .findFirst();
        return column.or(() -> textType(operand, rows).map(type -> Assignment.of("key", type, operand)));
    }

    private static Optional<SqlType> textType(Expression value, Plan rows)
    {
        return switch (value) {
            case FunctionCall call when TEXT_FUNCTIONS.contains(call.getName().toString()) && call.getArguments().size() == 1 -> {
                yield textType(argumentsOf(call).getFirst(), rows);
            }
            case Trim trim when trim.getTrimCharacter().isEmpty() -> textType(trim.getTrimSource(), rows);
            default -> rows.outputs().stream().filter(output -> output.ref().equals(value)).map(Column::type).filter(type -> type.isOneOf("varchar")).findFirst();
        };
    }

    private static Candidate candidate(Plan join, int input, Equality equality, Assignment key, Estimate estimate)
    {
        Plan rows = join.children().get(input);
        Plan keyed = rows.outputs().contains(key.column()) ? rows : extend(rows, key);
        List<Plan> inputs = new ArrayList<>(join.children());
        inputs.set(input, new Plan.Shared("keyed", keyed, ImmutableList.of(key.column())));
        List<Expression> conjuncts = join.expressions().stream()
                .map(conjunct -> isSame(conjunct, equality) ? equal(key.column().ref(), equality.right()) : conjunct)
                .toList();
        Plan replacement = withExpressions(join.withChildren(inputs), conjuncts);
        return new Candidate(keyed, replacement, "the computed key of " + Sizes.tablesOf(rows), estimate);
    }

    private static boolean isSame(Expression conjunct, Equality equality)
    {
        return Equality.of(conjunct).filter(found -> found.equals(equality) || found.equals(new Equality(equality.right(), equality.left()))).isPresent();
    }
}
