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
package io.openivm.rules.print;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.InlineFunctions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.ExistsPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionSpecification;
import io.trino.sql.tree.GroupBy;
import io.trino.sql.tree.GroupingElement;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.JoinCriteria;
import io.trino.sql.tree.JoinOn;
import io.trino.sql.tree.PatternRecognitionRelation;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QueryBody;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.SimpleGroupBy;
import io.trino.sql.tree.SubqueryExpression;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.TableSubquery;
import io.trino.sql.tree.Union;
import io.trino.sql.tree.Values;
import io.trino.sql.tree.With;
import io.trino.sql.tree.WithQuery;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.print.Names.identifier;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.mapExpressions;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.row;
import static java.util.Objects.requireNonNull;

/**
 * Turns a plan into a query. Every column reference is qualified, and the text depends only on the shape of the plan.
 */
public final class PlanPrinter
{
    private final Plan root;
    private final BiFunction<Input, Version, Relation> reader;
    private final Names aliases = new Names(ImmutableList.of("t"));
    private final Map<Plan.Shared, Identifier> sharedNames = new IdentityHashMap<>();
    private final List<WithQuery> withQueries = new ArrayList<>();
    private List<FunctionSpecification> functions;

    private PlanPrinter(Plan root, BiFunction<Input, Version, Relation> reader, List<FunctionSpecification> functions)
    {
        this.functions = ImmutableList.copyOf(functions);
        this.root = requireNonNull(root, "root is null");
        this.reader = requireNonNull(reader, "reader is null");
    }

    /**
     * @param names the name of each output of the plan
     * @param reader what a scan reads, unless it is of an external table
     */
    public static Query print(Plan plan, List<String> names, BiFunction<Input, Version, Relation> reader)
    {
        List<FunctionSpecification> functions = InlineFunctions.declarationsFor(nodesOf(plan).stream().flatMap(node -> node.expressions().stream()).toList());
        Plan root = functions.isEmpty() ? plan : mapExpressions(plan, InlineFunctions::plain);
        PlanPrinter printer = new PlanPrinter(root, reader, functions);
        QueryBody body = printer.block(root).select(root.outputs(), names.stream().map(Names::identifier).collect(toImmutableList()));
        return InlineFunctions.declaring(printer.functions, query(printer.withQueries, body));
    }

    private Block block(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> scan(scan);
            case Plan.Values values -> values(values);
            case Plan.Project project -> project(project);
            case Plan.Filter filter -> {
                Block input = open(filter.input(), filter.expressions());
                yield input.withFilter(input.translate(filter.predicate()));
            }
            case Plan.InnerJoin join -> innerJoin(join);
            case Plan.OuterJoin join -> join(joinType(join.preserved()), bare(join.left()), bare(join.right()), join.conjuncts());
            case Plan.MarkJoin join -> markJoin(join);
            case Plan.Unnest unnest -> unnest(unnest);
            case Plan.UnionAll union -> SketchUnions.needsBytes(union, root) ? block(SketchUnions.asBytes(union)) : union(union);
            case Plan.Aggregate aggregate -> aggregate(aggregate);
            case Plan.Window window -> window(window);
            case Plan.TopN topN -> block(ranked(topN));
            case Plan.MatchRecognize match -> matchRecognize(match);
            case Plan.Shared shared -> shared(shared);
        };
    }

    private Block scan(Plan.Scan scan)
    {
        Relation relation = scan.input() instanceof Input.External external ? externalTable(external) : read(scan);
        Identifier alias = alias();
        Map<String, Expression> columns = new LinkedHashMap<>();
        scan.fields().forEach((column, field) -> columns.put(column.name(), new DereferenceExpression(NOWHERE, alias, identifier(field))));
        return Block.over(new AliasedRelation(relation, alias, null), columns);
    }

    // A stage that has no table yet is read as its query, whose declarations are those of the same view
    private Relation read(Plan.Scan scan)
    {
        Relation relation = reader.apply(scan.input(), scan.version());
        if (!(relation instanceof TableSubquery subquery) || subquery.getQuery().getFunctions().isEmpty()) {
            return relation;
        }
        functions = subquery.getQuery().getFunctions();
        return new TableSubquery(InlineFunctions.declaring(ImmutableList.of(), subquery.getQuery()));
    }

    private static Table externalTable(Input.External external)
    {
        QualifiedName name = external.name().toQualifiedName();
        return external.period()
                .map(period -> new Table(NOWHERE, name, period, Optional.empty()))
                .orElseGet(() -> new Table(name));
    }

    private Block values(Plan.Values values)
    {
        List<List<Expression>> rows = values.rows();
        if (rows.isEmpty()) {
            rows = ImmutableList.of(values.outputs().stream().map(column -> nullOf(column.type())).collect(toImmutableList()));
        }
        Values body = new Values(rows.stream().map(row -> row.isEmpty() ? TRUE : row(row)).collect(toImmutableList()));
        Block block = aliased(subquery(body), values.outputs(), true);
        return values.rows().isEmpty() ? block.withFilter(FALSE) : block;
    }

    private Block project(Plan.Project project)
    {
        List<Expression> computed = project.expressions().stream()
                .filter(expression -> Expressions.asColumn(expression).isEmpty())
                .collect(toImmutableList());
        Block input = computed.isEmpty() ? block(project.input()) : open(project.input(), computed);
        return input.withColumns(translated(input, project.assignments()));
    }

    private Block innerJoin(Plan.InnerJoin join)
    {
        Block result = bare(join.children().getFirst());
        if (join.children().size() == 2 && !join.conjuncts().isEmpty()) {
            return join(Join.Type.INNER, result, bare(join.children().getLast()), join.conjuncts());
        }
        for (Plan child : join.children().subList(1, join.children().size())) {
            result = join(Join.Type.CROSS, result, bare(child), ImmutableList.of());
        }
        return result.withFilter(result.translate(and(join.conjuncts())));
    }

    private static Block join(Join.Type type, Block left, Block right, List<Expression> conjuncts)
    {
        Block both = combined(left, right);
        Optional<JoinCriteria> criteria = type == Join.Type.CROSS ? Optional.empty() : Optional.of(new JoinOn(both.translate(and(conjuncts))));
        return Block.over(new Join(type, left.from(), right.from(), criteria), both.columns());
    }

    private static Join.Type joinType(Plan.OuterJoin.Side preserved)
    {
        return switch (preserved) {
            case LEFT -> Join.Type.LEFT;
            case RIGHT -> Join.Type.RIGHT;
            case BOTH -> Join.Type.FULL;
        };
    }

    private Block markJoin(Plan.MarkJoin join)
    {
        Block left = bare(join.left());
        Block right = bare(join.right());
        Block matches = right.withFilter(combined(left, right).translate(and(join.conjuncts())));
        Query subquery = query(ImmutableList.of(), matches.select(ImmutableList.of(), ImmutableList.of()));
        Map<String, Expression> columns = new LinkedHashMap<>(left.columns());
        columns.put(join.mark().name(), new ExistsPredicate(NOWHERE, new SubqueryExpression(NOWHERE, subquery)));
        return left.withColumns(columns);
    }

    private Block unnest(Plan.Unnest unnest)
    {
        Block input = bare(unnest.input());
        Relation elements = unnest.generator().of(unnest.expressions().stream().map(input::translate).collect(toImmutableList()));
        return join(unnest.outer() ? Join.Type.LEFT : Join.Type.CROSS, input, aliased(elements, unnest.elements(), true), ImmutableList.of());
    }

    private Block union(Plan.UnionAll union)
    {
        List<Identifier> names = Names.of(union.outputs());
        QueryBody branches = union.children().stream()
                .<QueryBody>map(child -> block(child).select(child.outputs(), names))
                .reduce((earlier, next) -> new Union(ImmutableList.of(earlier, next), false, Optional.empty()))
                .orElseThrow();
        return aliased(subquery(branches), union.outputs(), false);
    }

    private Block aggregate(Plan.Aggregate aggregate)
    {
        Block input = open(aggregate.input(), concat(refs(aggregate.keys()), aggregate.expressions()));
        List<GroupingElement> keys = refs(aggregate.keys()).stream()
                .map(key -> new SimpleGroupBy(ImmutableList.of(input.translate(key))))
                .collect(toImmutableList());
        // An explicit empty grouping keeps the one row when every aggregate is projected away
        GroupBy groupBy = new GroupBy(NOWHERE, false, keys.isEmpty() ? ImmutableList.of(new SimpleGroupBy(ImmutableList.of())) : keys);
        return input.close(Optional.of(groupBy), translated(input, concat(identities(aggregate.keys()), aggregate.aggregates())));
    }

    private Block window(Plan.Window window)
    {
        Block input = open(window.input(), window.expressions());
        return input.close(Optional.empty(), translated(input, concat(identities(window.input().outputs()), window.functions())));
    }

    private static Plan ranked(Plan.TopN topN)
    {
        Expression rank = over(topN.ranking().function(), refs(topN.partition()), topN.order(), Optional.empty());
        Plan window = new Plan.Window(topN.input(), topN.partition(), ImmutableList.of(new Assignment(topN.rank(), rank)));
        return new Plan.Filter(window, atMost(topN.rank().ref(), number(topN.count())));
    }

    private Block matchRecognize(Plan.MatchRecognize match)
    {
        List<Identifier> fields = match.fields().stream().map(Names::identifier).collect(toImmutableList());
        Relation input = subquery(block(match.input()).select(match.input().outputs(), fields));
        if (!(match.clause() instanceof PatternRecognitionRelation clause)) {
            return aliased(new TableSubquery(QueryUtil.simpleQuery(((QuerySpecification) match.clause()).getSelect(), input)), match.outputs(), true);
        }
        Relation relation = new PatternRecognitionRelation(
                NOWHERE,
                input,
                clause.getPartitionBy(),
                clause.getOrderBy(),
                clause.getMeasures(),
                clause.getRowsPerMatch(),
                clause.getAfterMatchSkipTo(),
                clause.getPatternSearchMode(),
                clause.getPattern(),
                clause.getSubsets(),
                clause.getVariableDefinitions());
        return aliased(relation, match.outputs(), true);
    }

    private Block shared(Plan.Shared shared)
    {
        if (!sharedNames.containsKey(shared)) {
            QueryBody body = block(shared.input()).select(shared.outputs(), Names.of(shared.outputs()));
            // The prefix keeps the name from hiding a table that a spliced subquery reads
            Identifier name = identifier(aliases.unique("$" + shared.name()));
            withQueries.add(new WithQuery(name, query(ImmutableList.of(), body), Optional.empty()));
            sharedNames.put(shared, name);
        }
        return aliased(new Table(QualifiedName.of(ImmutableList.of(sharedNames.get(shared)))), shared.outputs(), false);
    }

    private Block open(Plan plan, List<Expression> expressions)
    {
        Block block = block(plan);
        return block.canEvaluate(expressions) ? block : nested(block, plan.outputs());
    }

    private Block bare(Plan plan)
    {
        Block block = block(plan);
        return block.isBareRelation() ? block : nested(block, plan.outputs());
    }

    private Block nested(Block block, List<Column> outputs)
    {
        return aliased(subquery(block.select(outputs, Names.of(outputs))), outputs, false);
    }

    private Block aliased(Relation relation, List<Column> outputs, boolean nameColumns)
    {
        Identifier alias = alias();
        List<Identifier> names = Names.of(outputs);
        Map<String, Expression> columns = new LinkedHashMap<>();
        for (int i = 0; i < outputs.size(); i++) {
            columns.put(outputs.get(i).name(), new DereferenceExpression(NOWHERE, alias, names.get(i)));
        }
        return Block.over(new AliasedRelation(relation, alias, nameColumns && !names.isEmpty() ? names : null), columns);
    }

    private Identifier alias()
    {
        return new Identifier(aliases.unique("t"));
    }

    private static Block combined(Block left, Block right)
    {
        return left.withColumns(ImmutableMap.<String, Expression>builder().putAll(left.columns()).putAll(right.columns()).buildOrThrow());
    }

    private static Map<String, Expression> translated(Block input, List<Assignment> assignments)
    {
        return assignments.stream().collect(toImmutableMap(assignment -> assignment.column().name(), assignment -> input.translate(assignment.expression())));
    }

    private static Relation subquery(QueryBody body)
    {
        return new TableSubquery(query(ImmutableList.of(), body));
    }

    private static Query query(List<WithQuery> withQueries, QueryBody body)
    {
        Optional<With> with = withQueries.isEmpty() ? Optional.empty() : Optional.of(new With(false, withQueries));
        return new Query(NOWHERE, ImmutableList.of(), ImmutableList.of(), with, body, Optional.empty(), Optional.empty(), Optional.empty());
    }
}
