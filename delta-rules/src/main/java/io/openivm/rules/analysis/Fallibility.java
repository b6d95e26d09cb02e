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

import com.google.common.collect.ImmutableSet;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.Array;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.CoalesceExpression;
import io.trino.sql.tree.DataType;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.ExistsPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Extract;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.IfExpression;
import io.trino.sql.tree.InListExpression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.IsNullPredicate;
import io.trino.sql.tree.LikePredicate;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.NotExpression;
import io.trino.sql.tree.NullIfExpression;
import io.trino.sql.tree.OverlapsPredicate;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.Row;
import io.trino.sql.tree.SearchedCaseExpression;
import io.trino.sql.tree.SimpleCaseExpression;
import io.trino.sql.tree.SubqueryExpression;
import io.trino.sql.tree.Trim;
import io.trino.sql.tree.TryExpression;
import io.trino.sql.tree.WhenClause;
import io.trino.sql.util.AstUtils;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.not;

/**
 * Which expressions can fail on some row. Such an expression must only ever see rows that the query itself would show it.
 * A constant is taken to succeed, unless {@link FailingConstants} has marked it.
 */
public final class Fallibility
{
    private static final Set<String> TOTAL_FUNCTIONS = ImmutableSet.of(
            "$ivm_copies",
            "$ivm_group_key",
            "$ivm_identity",
            "cardinality",
            "day",
            "day_of_week",
            "hour",
            "is_finite",
            "is_nan",
            "length",
            "lower",
            "ltrim",
            "month",
            "quarter",
            "rtrim",
            "starts_with",
            "substr",
            "substring",
            "upper",
            "year");

    // These can fail under TRY
    private static final Set<String> LEAKING_FUNCTIONS = ImmutableSet.of("at_timezone", "last_day_of_month", "mod", "with_timezone");

    // TRY is a lambda, which takes each column as an argument of a method
    private static final int MAX_CAPTURED_COLUMNS = 200;

    private Fallibility() {}

    public static boolean mayFail(Collection<Expression> expressions)
    {
        return expressions.stream().anyMatch(Fallibility::mayFail);
    }

    public static boolean mayFail(Expression expression)
    {
        return mayFail((Node) expression);
    }

    /**
     * The same, without trusting {@code TRY}, which lets some failures through, such as that of {@code mod(1, 0)}.
     */
    public static boolean mayFailEvenIfTried(Expression expression)
    {
        return mayFail(expression)
                || AstUtils.preOrder(expression).anyMatch(node -> leaks(node) || (node instanceof TryExpression tried && mayFail(tried.getInnerExpression())));
    }

    /**
     * Whether it may be evaluated apart from its place in the query: it cannot fail, and does not read the clock.
     */
    public static boolean needsNoGuard(Expression expression)
    {
        return !mayFail(expression) && !Clock.isReadBy(expression);
    }

    /**
     * A condition that cannot fail, and that holds wherever the predicate holds or fails.
     */
    public static Expression mayHold(Expression predicate)
    {
        if (AstUtils.preOrder(predicate).anyMatch(Fallibility::leaks)) {
            return TRUE;
        }
        if (!mayFail(predicate)) {
            return predicate;
        }
        return orNull(coalesce(predicate, FALSE)).map(tried -> coalesce(tried, TRUE)).orElse(TRUE);
    }

    /**
     * The value, or NULL where it fails. Empty if {@code TRY} cannot give that.
     */
    public static Optional<Expression> orNull(Expression value)
    {
        if (!mayFail(value)) {
            return Optional.of(value);
        }
        Expression expanded = Expressions.replace(value, Fallibility::asComparisons);
        boolean capturesTooMuch = Expressions.references(value).size() > MAX_CAPTURED_COLUMNS;
        if (capturesTooMuch || AstUtils.preOrder(expanded).anyMatch(node -> escapesTry(node) || bindsOperand(node))) {
            return Optional.empty();
        }
        return Optional.of(new TryExpression(NOWHERE, expanded));
    }

    /**
     * Whether a later conjunct can count on this one to keep rows from it. Trino lets every filter pass an anti-join, and {@code IN}.
     */
    public static boolean canGuard(Expression conjunct)
    {
        return switch (conjunct) {
            case NotExpression not -> !(not.getValue() instanceof Identifier || not.getValue() instanceof ExistsPredicate);
            case Predicated test when test.getPredicate() instanceof InPredicate in -> !(in.getValueList() instanceof SubqueryExpression);
            case Predicated test when test.getPredicate() instanceof IsNullPredicate isNull -> isNull.isNegated() || !(test.getValue() instanceof Identifier);
            default -> true;
        };
    }

    // Trino evaluates the operand of these once, into a variable, and cannot plan such a variable under TRY or in a lambda
    static boolean bindsOperand(Node node)
    {
        return node instanceof BetweenPredicate || node instanceof NullIfExpression || node instanceof OverlapsPredicate;
    }

    private static Optional<Expression> asComparisons(Expression expression)
    {
        if (!(expression instanceof Predicated predicated && predicated.getPredicate() instanceof BetweenPredicate between) || between.isSymmetric()) {
            return Optional.empty();
        }
        // Each bound takes the type that both have in common, as it does in BETWEEN
        Expression within = and(
                atMost(ifElse(TRUE, between.getMin(), between.getMax()), predicated.getValue()),
                atMost(predicated.getValue(), ifElse(TRUE, between.getMax(), between.getMin())));
        return Optional.of(between.isNegated() ? not(within) : within);
    }

    static boolean escapesTry(Node node)
    {
        return node instanceof FunctionCall call && (isFail(call) || call.getName().getPrefix().isPresent());
    }

    private static boolean leaks(Node node)
    {
        if (!(node instanceof FunctionCall call) || isConstant(call)) {
            return false;
        }
        // A start and a length can overflow their sum
        List<Expression> arguments = argumentsOf(call);
        boolean takesAnyLength = call.getName().toString().matches("substr(ing)?") && arguments.size() == 3 && !isConstant(arguments.getLast());
        return takesAnyLength || LEAKING_FUNCTIONS.contains(call.getName().toString());
    }

    private static boolean isFail(FunctionCall call)
    {
        return call.getName().getSuffix().equals("fail");
    }

    private static boolean mayFail(Node node)
    {
        if (node instanceof TryExpression || node instanceof DataType || isConstant(node)) {
            return AstUtils.preOrder(node).anyMatch(Fallibility::escapesTry);
        }
        return !isTotal(node) || node.getChildren().stream().anyMatch(Fallibility::mayFail);
    }

    static boolean isConstant(Node node)
    {
        return node instanceof Expression && AstUtils.preOrder(node).noneMatch(part -> part instanceof Identifier name && Column.isColumnName(name.getValue()));
    }

    static boolean isTotal(Node node)
    {
        return switch (node) {
            case LikePredicate like -> isConstant(like.getPattern()) && like.getEscape().stream().allMatch(Fallibility::isConstant);
            case FunctionCall call when call.getName().toString().equals("strpos") -> call.getArguments().size() == 2;
            case FunctionCall call -> TOTAL_FUNCTIONS.contains(call.getName().toString());
            case Cast cast -> cast.isSafe();
            case Identifier _, DereferenceExpression _, LogicalExpression _, NotExpression _, Predicated _, InListExpression _,
                 IfExpression _, SearchedCaseExpression _, SimpleCaseExpression _, WhenClause _, CoalesceExpression _, NullIfExpression _,
                 Row _, Array _, Extract _, Trim _ -> true;
            default -> !(node instanceof Expression);
        };
    }
}
