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
package io.openivm.rules.signature;

import com.google.common.collect.Lists;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.trino.sql.ExpressionFormatter;
import io.trino.sql.tree.ArithmeticBinaryExpression;
import io.trino.sql.tree.Array;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.BooleanLiteral;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.CoalesceExpression;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.DecimalLiteral;
import io.trino.sql.tree.DoubleLiteral;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FrameBound;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.GenericLiteral;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.IfExpression;
import io.trino.sql.tree.InListExpression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.IsNullPredicate;
import io.trino.sql.tree.LikePredicate;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.NotExpression;
import io.trino.sql.tree.NullLiteral;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.SearchedCaseExpression;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.SubscriptExpression;
import io.trino.sql.tree.TryExpression;
import io.trino.sql.tree.WhenClause;
import io.trino.sql.tree.WindowSpecification;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Sql.sortItems;
import static io.openivm.rules.tree.Sql.windowOf;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * Signatures of scalar expressions, in which a column stands for its own signature.
 */
final class ExpressionSignatures
{
    private static final String ABSENT = "";

    private final Map<String, String> columns;

    ExpressionSignatures(Map<String, String> columns)
    {
        this.columns = requireNonNull(columns, "columns is null");
    }

    List<String> of(List<? extends Expression> expressions)
    {
        return expressions.stream().map(this::of).collect(toImmutableList());
    }

    String of(Expression expression)
    {
        return switch (expression) {
            case Identifier name when Column.isColumnName(name.getValue()) -> requireNonNull(columns.get(name.getValue()), name::getValue);
            case NullLiteral _ -> Hashes.of("null");
            case BooleanLiteral literal -> Hashes.of("boolean", String.valueOf(literal.getValue()));
            case LongLiteral literal -> Hashes.of("integer", String.valueOf(literal.getParsedValue()));
            case DecimalLiteral literal -> Hashes.of("decimal", literal.getValue());
            case DoubleLiteral literal -> Hashes.of("double", Double.toHexString(literal.getValue()));
            case StringLiteral literal -> Hashes.of("string", literal.getValue());
            case GenericLiteral literal -> Hashes.of("literal", literal.getType().toLowerCase(ENGLISH), literal.getValue());
            case Cast cast -> Hashes.of(cast.isSafe() ? "try_cast" : "cast", of(cast.getExpression()), cast.getType().toString());
            case ArithmeticBinaryExpression operation -> Hashes.of(operation.getOperator().getValue(), of(operation.getLeft()), of(operation.getRight()));
            case LogicalExpression logical -> Hashes.of(logical.getOperator().name(), of(logical.getTerms()));
            case NotExpression not -> Hashes.of("not", of(not.getValue()));
            case Predicated predicated -> predicate(predicated);
            case InListExpression list -> Hashes.of("list", of(list.getValues()));
            case Array array -> Hashes.of("array", of(array.getValues()));
            case CoalesceExpression coalesce -> Hashes.of("coalesce", of(coalesce.getOperands()));
            case IfExpression choice -> Hashes.of("if", of(choice.getCondition()), of(choice.getTrueValue()), of(choice.getFalseValue()));
            case SearchedCaseExpression choice -> Hashes.of("case", append(of(choice.getWhenClauses()), of(choice.getDefaultValue())));
            case WhenClause branch when branch.getMatch() instanceof WhenClause.Operand(Expression test) -> Hashes.of("when", of(test), of(branch.getResult()));
            case SubscriptExpression subscript -> Hashes.of("subscript", of(subscript.getBase()), of(subscript.getIndex()));
            case TryExpression attempt -> Hashes.of("try", of(attempt.getInnerExpression()));
            case FunctionCall call when call.getProcessingMode().isEmpty() && Expressions.patternFrame(call).isEmpty() -> call(call);
            default -> asWritten(expression);
        };
    }

    String ofOrder(List<SortItem> order)
    {
        return Hashes.of("order", Lists.transform(order, item -> Hashes.of(item.getOrdering().name(), item.getNullOrdering().name(), of(item.getSortKey()))));
    }

    Expression withColumnSignatures(Expression expression)
    {
        return Expressions.replace(expression, node -> Expressions.asColumn(node).map(_ -> new Identifier("#" + of(node), true)));
    }

    private String of(Optional<Expression> expression)
    {
        return expression.map(this::of).orElse(ABSENT);
    }

    private String predicate(Predicated predicated)
    {
        String value = of(predicated.getValue());
        return switch (predicated.getPredicate()) {
            case ComparisonPredicate comparison -> Hashes.of(comparison.getOperator().getValue(), value, of(comparison.getRight()));
            case IsNullPredicate test -> Hashes.of(test.isNegated() ? "is not null" : "is null", value);
            case InPredicate in -> Hashes.of(in.isNegated() ? "not in" : "in", value, of(in.getValueList()));
            case LikePredicate like -> Hashes.of(like.isNegated() ? "not like" : "like", value, of(like.getPattern()), of(like.getEscape()));
            case BetweenPredicate between when !between.isSymmetric() -> {
                yield Hashes.of(between.isNegated() ? "not between" : "between", value, of(between.getMin()), of(between.getMax()));
            }
            default -> asWritten(predicated);
        };
    }

    private String call(FunctionCall call)
    {
        List<String> arguments = Lists.transform(call.getArguments(), argument ->
                Hashes.of("argument", argument.getName().map(Identifier::getCanonicalValue).orElse(ABSENT), of(argument.getValue())));
        return Hashes.of(
                call.isDistinct() ? "call distinct" : "call",
                Hashes.of("name", call.getName().getParts()),
                Hashes.of("arguments", arguments),
                of(call.getFilter()),
                ofOrder(sortItems(call.getOrderBy())),
                call.getNullTreatment().map(Enum::name).orElse(ABSENT),
                call.getWindow().map(_ -> window(windowOf(call))).orElse(ABSENT));
    }

    private String window(WindowSpecification window)
    {
        String frame = window.getFrame()
                .map(present -> Hashes.of(present.getType().name(), bound(present.getStart()), present.getEnd().map(this::bound).orElse(ABSENT)))
                .orElse(ABSENT);
        return Hashes.of("over", Hashes.ofUnordered("partition", of(window.getPartitionBy())), ofOrder(sortItems(window.getOrderBy())), frame);
    }

    private String bound(FrameBound bound)
    {
        return Hashes.of(bound.getType().name(), of(bound.getValue()));
    }

    // Rare syntax has many options, and missing one would pass two meanings for the same. If Trino spells it anew, one stage is rebuilt.
    private String asWritten(Expression expression)
    {
        return Hashes.of("syntax", ExpressionFormatter.formatExpression(withColumnSignatures(expression)));
    }
}
