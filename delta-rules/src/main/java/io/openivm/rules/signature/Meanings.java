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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Generator;
import io.openivm.rules.tree.Plan;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.QueryPeriod;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.identities;
import static java.util.Objects.requireNonNull;

/**
 * The canonical form of plans. It is stored with each view, so a change here rebuilds the stages that it concerns.
 */
public final class Meanings
{
    private final Function<Input.State, Meaning> stages;
    private final Map<Plan, Meaning> known = new IdentityHashMap<>();

    /**
     * @param stages what a reader sees in each stage, with the columns by their fields' names
     */
    public Meanings(Function<Input.State, Meaning> stages)
    {
        this.stages = requireNonNull(stages, "stages is null");
    }

    public Meaning of(Plan plan)
    {
        if (!known.containsKey(plan)) {
            known.put(plan, derive(plan));
        }
        return known.get(plan);
    }

    private Meaning derive(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> scan(scan);
            case Plan.Values values -> values(values);
            case Plan.Project project -> new Meaning(of(project.input()).rows(), computed(project.assignments(), project.input(), UnaryOperator.identity()));
            case Plan.Filter filter -> filter(filter);
            case Plan.InnerJoin join -> join("inner join", join);
            case Plan.OuterJoin join -> join(join.preserved().name() + " join", join);
            case Plan.MarkJoin join -> extended(of(join.left()), ImmutableMap.of(join.mark().name(), join("mark", join).rows()));
            case Plan.Unnest unnest -> unnest(unnest);
            case Plan.UnionAll union -> union(union);
            case Plan.Aggregate aggregate -> aggregate(aggregate);
            case Plan.Window window -> window(window);
            case Plan.TopN topN -> topN(topN);
            case Plan.MatchRecognize match -> matchRecognize(match);
            case Plan.Shared shared -> of(shared.input());
        };
    }

    private Meaning scan(Plan.Scan scan)
    {
        Map<String, String> columns = new HashMap<>();
        scan.fields().forEach((column, field) -> columns.put(column.name(), scan.input() instanceof Input.State state
                ? stages.apply(state).columns().get(field)
                : Hashes.of("field", field, column.type().text())));
        String rows = switch (scan.input()) {
            case Input.State state -> stages.apply(state).rows();
            // Source catalogs share the metastore, so the catalog's name tells nothing
            case Input.Source(TableName name, Optional<String> ref) -> Hashes.of("source", name.schema(), name.table(), ref.orElse(""));
            case Input.External(TableName name, Optional<QueryPeriod> period) -> {
                String version = period.map(QueryPeriod::toString).orElse("");
                yield Hashes.of("external", name.catalog(), name.schema(), name.table(), version);
            }
        };
        return new Meaning(rows, columns);
    }

    private static Meaning values(Plan.Values values)
    {
        ExpressionSignatures constants = new ExpressionSignatures(ImmutableMap.of());
        return new Meaning(Hashes.of("values", String.valueOf(values.rows().size())), byPosition(values.outputs(), position -> {
            List<String> cells = constants.of(Lists.transform(values.rows(), row -> row.get(position)));
            return Hashes.of("values of " + values.outputs().get(position).type().text(), cells);
        }));
    }

    private Meaning filter(Plan.Filter filter)
    {
        Meaning input = of(filter.input());
        String condition = Hashes.ofUnordered("and", over(filter.input()).of(Expressions.conjuncts(filter.predicate())));
        return new Meaning(Hashes.of("filter", input.rows(), condition), input.columns());
    }

    // The position tells the sides of a self-join apart
    private Meaning join(String kind, Plan join)
    {
        Map<String, String> columns = new HashMap<>();
        for (int position = 0; position < join.children().size(); position++) {
            String side = "input " + position;
            of(join.children().get(position)).columns().forEach((name, signature) -> columns.put(name, Hashes.of(side, signature)));
        }
        String condition = Hashes.ofUnordered("and", new ExpressionSignatures(columns).of(join.expressions()));
        return new Meaning(Hashes.of(kind, append(rowsOfChildren(join), condition)), columns);
    }

    private Meaning unnest(Plan.Unnest unnest)
    {
        Meaning input = of(unnest.input());
        ExpressionSignatures signatures = over(unnest.input());
        String generator = switch (unnest.generator()) {
            case Generator.Elements elements -> Hashes.of(elements.withOrdinality() ? "numbered elements" : "elements", signatures.of(unnest.expressions()));
            case Generator.Json json -> SqlFormatter.formatSql(json.of(Lists.transform(unnest.expressions(), signatures::withColumnSignatures)));
        };
        String rows = Hashes.of(unnest.outer() ? "outer unnest" : "unnest", input.rows(), generator);
        return extended(new Meaning(rows, input.columns()), yielded(unnest.elements(), rows));
    }

    private Meaning union(Plan.UnionAll union)
    {
        return new Meaning(Hashes.of("union", rowsOfChildren(union)), byPosition(union.outputs(), position ->
                Hashes.of("union", Lists.transform(union.children(), branch -> of(branch).of(branch.outputs().get(position))))));
    }

    private Meaning aggregate(Plan.Aggregate aggregate)
    {
        Meaning input = of(aggregate.input());
        String rows = Hashes.of("group", input.rows(), Hashes.ofUnordered("keys", Lists.transform(aggregate.keys(), input::of)));
        Meaning keys = new Meaning(rows, computed(identities(aggregate.keys()), aggregate.input(), key -> Hashes.of("key", key)));
        return extended(keys, computed(aggregate.aggregates(), aggregate.input(), function -> Hashes.of("aggregate", function)));
    }

    private Meaning window(Plan.Window window)
    {
        Meaning input = of(window.input());
        return extended(input, computed(window.functions(), window.input(), function -> Hashes.of("window", input.rows(), function)));
    }

    private Meaning topN(Plan.TopN topN)
    {
        Meaning input = of(topN.input());
        String partition = Hashes.ofUnordered("partition", Lists.transform(topN.partition(), input::of));
        String rows = Hashes.of("top", input.rows(), partition, over(topN.input()).ofOrder(topN.order()), topN.ranking().name(), String.valueOf(topN.count()));
        return extended(new Meaning(rows, input.columns()), yielded(ImmutableList.of(topN.rank()), rows));
    }

    // The clause is kept as it was written, and knows its input by names of its own
    private Meaning matchRecognize(Plan.MatchRecognize match)
    {
        Meaning input = of(match.input());
        Plan clause = match.withInput(new Plan.Values(match.input().outputs(), ImmutableList.of()));
        List<String> names = Lists.transform(match.outputs(), column -> Column.hintOf(column.name()));
        String text = SqlFormatter.formatSql(PlanPrinter.print(clause, names, (read, _) -> {
            throw new IllegalStateException("a row pattern reads " + read);
        }));
        String rows = Hashes.of("match", concat(ImmutableList.of(input.rows(), text), Lists.transform(match.input().outputs(), input::of)));
        return new Meaning(rows, yielded(match.outputs(), rows));
    }

    private Map<String, String> computed(List<Assignment> assignments, Plan input, UnaryOperator<String> wrap)
    {
        ExpressionSignatures signatures = over(input);
        return assignments.stream().collect(toImmutableMap(assignment -> assignment.column().name(), assignment -> {
            String value = signatures.of(assignment.expression());
            boolean isCopy = Expressions.asColumn(assignment.expression()).isPresent();
            return wrap.apply(isCopy ? value : Hashes.of("value", value, assignment.column().type().text()));
        }));
    }

    private ExpressionSignatures over(Plan input)
    {
        return new ExpressionSignatures(of(input).columns());
    }

    private List<String> rowsOfChildren(Plan plan)
    {
        return plan.children().stream().map(child -> of(child).rows()).collect(toImmutableList());
    }

    private static Map<String, String> yielded(List<Column> columns, String rows)
    {
        return byPosition(columns, position -> Hashes.of("output " + position, rows));
    }

    private static Map<String, String> byPosition(List<Column> columns, IntFunction<String> signature)
    {
        return IntStream.range(0, columns.size()).boxed().collect(toImmutableMap(position -> columns.get(position).name(), signature::apply));
    }

    private static Meaning extended(Meaning meaning, Map<String, String> columns)
    {
        return new Meaning(meaning.rows(), ImmutableMap.<String, String>builder().putAll(meaning.columns()).putAll(columns).buildKeepingLast());
    }
}
