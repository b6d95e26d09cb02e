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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.openivm.rules.decorrelate.EmptyGroups;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Generator;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.GroupingOperation;
import io.trino.sql.tree.SimpleCaseExpression;
import io.trino.sql.tree.SubscriptExpression;
import io.trino.sql.tree.WhenClause;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.array;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;

/**
 * Plans the aggregation of a query, and rewrites the expressions that are evaluated after it.
 */
final class Aggregation
{
    // Trino compiles a CASE into one method
    private static final int MAX_CASES = 512;

    private final Grouping grouping;
    private final List<Column> keys;
    private final Column setId;
    private final Map<Expression, Column> results;

    private Aggregation(Grouping grouping, List<Column> keys, Column setId, Map<Expression, Column> results)
    {
        this.grouping = grouping;
        this.keys = keys;
        this.setId = setId;
        this.results = results;
    }

    static List<FunctionCall> callsIn(List<Expression> expressions, RelationBinder binder)
    {
        Predicate<Expression> isAggregate = node -> node instanceof FunctionCall call && call.getWindow().isEmpty() && binder.isAggregate(call);
        return Syntax.find(expressions, isAggregate).stream()
                .map(FunctionCall.class::cast)
                .collect(toImmutableList());
    }

    /**
     * @param expressions all that are evaluated after the aggregation
     */
    static Aggregation plan(PlanBuilder builder, Grouping grouping, List<Expression> expressions)
    {
        List<FunctionCall> calls = callsIn(expressions, builder.binder());
        List<Expression> operands = calls.stream().flatMap(function -> Operands.of(function).stream()).collect(toImmutableList());
        Map<Expression, Column> inputs = builder.evaluate(concat(grouping.keys(), operands));
        List<Expression> functions = calls.stream()
                .<Expression>map(function -> Operands.replace(function, operand -> inputs.get(operand).ref()))
                .collect(toImmutableList());
        List<Column> outputs = zip(calls, builder.typesOf(functions), (function, type) -> Column.create(function.getName().getSuffix(), type));
        List<Assignment> aggregates = assign(outputs, functions);

        List<Column> inputKeys = grouping.keys().stream().map(inputs::get).collect(toImmutableList());
        Column setId = Column.create("grouping_set", SqlType.BIGINT);
        List<Column> keys = inputKeys;
        if (grouping.sets().size() == 1) {
            // Without keys or aggregates, SQL has no way to say that there is one row
            builder.setPlan(keys.isEmpty() && aggregates.isEmpty() ? BoundRelation.singleRow().plan() : new Plan.Aggregate(builder.plan(), keys, aggregates));
        }
        else {
            keys = copiesOf(inputKeys);
            builder.setPlan(bySets(builder.plan(), grouping.sets(), inputKeys, keys, setId, aggregates));
        }

        Map<Column, Column> grouped = new HashMap<>();
        Streams.forEachPair(inputKeys.stream(), keys.stream(), grouped::put);
        builder.setScope(builder.scope().replacing(grouped));
        Map<Expression, Column> results = new HashMap<>();
        Streams.forEachPair(calls.stream(), outputs.stream(), results::put);
        return new Aggregation(grouping, keys, setId, results);
    }

    /**
     * Each row is repeated for each grouping set, with NULL for the keys that the set lacks.
     */
    private static Plan bySets(Plan input, List<Set<Integer>> sets, List<Column> inputKeys, List<Column> keys, Column setId, List<Assignment> aggregates)
    {
        Expression setIds = call("sequence", bigint(1), bigint(sets.size()));
        Plan repeated = new Plan.Unnest(input, ImmutableList.of(setIds), ImmutableList.of(setId), Generator.ELEMENTS, false);
        List<Expression> values = new ArrayList<>();
        for (int position = 0; position < keys.size(); position++) {
            int key = position;
            List<Expression> ids = idsOf(sets, set -> set.contains(key));
            Expression inSet = ids.size() == sets.size() ? TRUE : Sql.in(setId.ref(), ids);
            values.add(onlyIf(inSet, inputKeys.get(key).ref()));
        }
        Plan.Aggregate aggregate = new Plan.Aggregate(extend(repeated, assign(keys, values)), append(keys, setId), aggregates);

        List<Expression> nulls = keys.stream().map(key -> nullOf(key.type())).collect(toImmutableList());
        List<List<Expression>> totals = idsOf(sets, Set::isEmpty).stream().map(id -> append(nulls, id)).collect(toImmutableList());
        return totals.isEmpty() ? aggregate : EmptyGroups.including(aggregate, new Plan.Values(copiesOf(aggregate.keys()), totals));
    }

    private static List<Expression> idsOf(List<Set<Integer>> sets, Predicate<Set<Integer>> test)
    {
        return IntStream.range(0, sets.size()).filter(index -> test.test(sets.get(index))).mapToObj(index -> bigint(index + 1)).collect(toImmutableList());
    }

    List<Expression> rewrite(List<Expression> expressions)
    {
        return expressions.stream().map(this::rewrite).collect(toImmutableList());
    }

    Expression rewrite(Expression expression)
    {
        return Expressions.replace(expression, node -> {
            if (results.containsKey(node)) {
                return Optional.of(results.get(node).ref());
            }
            if (node instanceof GroupingOperation operation) {
                return Optional.of(groupingBits(operation.getGroupingColumns()));
            }
            // A constant stays, because some places take nothing but a literal
            return Syntax.indexOf(grouping.keys(), node).filter(_ -> !Syntax.isConstant(node)).map(position -> keys.get(position).ref());
        });
    }

    private Expression groupingBits(List<Expression> columns)
    {
        List<Expression> values = grouping.sets().stream()
                .map(set -> grouping.bits(columns, set))
                .map(bits -> columns.size() < Integer.SIZE ? number(bits) : bigint(bits))
                .collect(toImmutableList());
        if (values.size() == 1) {
            return values.getFirst();
        }
        if (values.size() > MAX_CASES) {
            return new SubscriptExpression(NOWHERE, array(values), setId.ref());
        }
        List<WhenClause> clauses = IntStream.range(0, values.size())
                .mapToObj(index -> new WhenClause(NOWHERE, bigint(index + 1), values.get(index)))
                .collect(toImmutableList());
        return new SimpleCaseExpression(NOWHERE, setId.ref(), clauses, Optional.empty());
    }
}
