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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.NullLiteral;
import io.trino.sql.tree.TryExpression;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static io.openivm.rules.tree.Plans.withExpressions;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.string;
import static java.util.Objects.requireNonNull;

/**
 * Has the engine evaluate constant expressions, and marks those that fail, such as the {@code 1 / 0} of an assertion, for {@link Fallibility}.
 */
public final class FailingConstants
{
    private static final int MAX_CONSTANTS_PER_QUERY = 200;

    private final Catalog catalog;
    private final Map<Expression, Boolean> succeeds = new HashMap<>();

    public FailingConstants(Catalog catalog)
    {
        this.catalog = requireNonNull(catalog, "catalog is null");
    }

    public Plan mark(Plan plan)
    {
        evaluate(nodesOf(plan).stream().filter(FailingConstants::isScalar).flatMap(node -> node.expressions().stream()).toList());
        return rewriteBottomUp(plan, node -> isScalar(node) ? withExpressions(node, mark(node.expressions())) : node);
    }

    public List<Expression> mark(List<Expression> expressions)
    {
        evaluate(expressions);
        if (!succeeds.containsValue(false)) {
            return expressions;
        }
        return expressions.stream()
                .map(expression -> replaceConstants(expression, constant -> succeeds.get(constant) ? constant : marked(constant)))
                .collect(toImmutableList());
    }

    private void evaluate(List<Expression> expressions)
    {
        Set<Expression> unknown = new LinkedHashSet<>();
        expressions.forEach(expression -> replaceConstants(expression, constant -> {
            unknown.add(constant);
            return constant;
        }));
        unknown.removeIf(succeeds::containsKey);
        for (List<Expression> constants : Iterables.partition(unknown, MAX_CONSTANTS_PER_QUERY)) {
            boolean allSucceed = allSucceed(constants);
            constants.forEach(constant -> succeeds.put(constant, allSucceed || (constants.size() > 1 && allSucceed(ImmutableList.of(constant)))));
        }
    }

    private boolean allSucceed(List<Expression> constants)
    {
        return catalog.succeeds(QueryUtil.simpleQuery(QueryUtil.selectList(Lists.transform(constants, Sql::isNull))));
    }

    // Only the constants that decide whether the expression may fail
    private static Expression replaceConstants(Expression expression, UnaryOperator<Expression> replacement)
    {
        return Expressions.replace(expression, node -> {
            if (Fallibility.isTotal(node)) {
                return Optional.empty();
            }
            boolean decides = Fallibility.isConstant(node) && !Fallibility.mayFail(node) && !isPlain(node);
            return Optional.of(decides ? replacement.apply(node) : node);
        });
    }

    private static boolean isPlain(Expression constant)
    {
        boolean isTypedNull = constant instanceof Cast cast && cast.getExpression() instanceof NullLiteral;
        return isTypedNull || constant.getChildren().isEmpty() || constant instanceof TryExpression;
    }

    // Trino folds this back into the constant
    private static Expression marked(Expression constant)
    {
        return ifElse(TRUE, constant, call("fail", string("unreachable")));
    }

    private static boolean isScalar(Plan node)
    {
        return switch (node) {
            case Plan.Project _, Plan.Filter _, Plan.InnerJoin _, Plan.OuterJoin _, Plan.MarkJoin _, Plan.Unnest _ -> true;
            case Plan.Leaf _, Plan.UnionAll _, Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> false;
        };
    }
}
