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
package io.openivm.rules.cost;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.ChangeSize;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.namesOf;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

/**
 * Estimates the rows through the stateless operators of a stage. A union adds; only a join multiplies.
 */
public final class Flows
{
    private static final Flow NOTHING = new Flow(0, 0, 0, false, 0, 0);
    private static final double SELECTIVITY = 0.4;
    private static final double ELEMENTS_PER_ROW = 3;
    private static final double SHARE_MOVED_BY_CLOCK = 0.01;

    private final Inputs inputs;
    private final Map<Input, ChangeSize> sizes;

    public Flows(Inputs inputs, Map<Input, ChangeSize> sizes)
    {
        this.inputs = requireNonNull(inputs, "inputs is null");
        this.sizes = ImmutableMap.copyOf(sizes);
    }

    /**
     * The share of some keys that rows with random keys hit.
     */
    public static double shareHit(double rows, double keys)
    {
        return -Math.expm1(-rows / max(keys, 1));
    }

    public Flow of(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> scan(scan);
            case Plan.Values values -> new Flow(values.rows().size(), 0, 0, false, 0, 0);
            case Plan.Project project -> of(project.input()).mapped(1, Work.evaluate(project.expressions()));
            case Plan.Filter filter -> filter(filter);
            case Plan.Unnest unnest -> of(unnest.input()).mapped(ELEMENTS_PER_ROW, ELEMENTS_PER_ROW * Work.copy(unnest.outputs()));
            case Plan.UnionAll union -> union.children().stream().map(this::of).reduce(NOTHING, Flow::plus);
            case Plan.InnerJoin join -> innerJoin(join);
            case Plan.OuterJoin join -> matches(join, join.preserved() == Plan.OuterJoin.Side.BOTH ? 2 : 1);
            case Plan.MarkJoin join -> matches(join, 1);
            case Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> {
                throw new IllegalArgumentException("not cut into a stage");
            }
        };
    }

    /**
     * How many values the columns take together, if statistics tell of each.
     */
    public Optional<Double> distinctValues(Plan plan, Collection<String> columns)
    {
        return product(columns, column -> Origin.of(plan, column)
                .flatMap(origin -> inputs.distinctValues(origin.input(), origin.field()).stream().boxed().findFirst()));
    }

    /**
     * How many values they take in the changed rows, if that was measured and no other input has changed.
     */
    public Optional<Double> changedValues(Plan plan, Collection<String> columns)
    {
        Set<Input> changed = Sets.filter(inputsOf(plan), input -> !inputs.change(input).isEmpty());
        return product(columns, column -> {
            Optional<Origin> origin = Origin.of(plan, column);
            return origin.map(Origin::input).or(() -> changed.stream().findFirst())
                    .filter(_ -> changed.size() == 1)
                    .map(sizes::get)
                    .map(size -> size.distinctValues().get(origin.map(Origin::field).orElse(column)));
        });
    }

    private static Optional<Double> product(Collection<String> columns, Function<String, Optional<Long>> count)
    {
        Optional<Double> product = Optional.of(1.0);
        for (String column : columns) {
            product = product.flatMap(others -> count.apply(column).map(values -> others * max(values, 1)));
        }
        return product;
    }

    private Flow scan(Plan.Scan scan)
    {
        Change change = inputs.change(scan.input());
        double rows = inputs.rows(scan.input()) + max(0, change.removed() - change.added());
        double net = sizes.containsKey(scan.input()) ? min(sizes.get(scan.input()).netRows(), change.rows()) : change.rows();
        double work = Work.scan(scan.outputs());
        return new Flow(rows, net, change.rows(), change.removed() > 0, rows * work, change.rows() * work);
    }

    private Flow filter(Plan.Filter filter)
    {
        Flow input = of(filter.input());
        Flow kept = input.mapped(selectivity(filter), Work.evaluate(filter.expressions()));
        if (!Clock.isReadBy(filter.predicate())) {
            return kept;
        }
        double moved = kept.rows() * SHARE_MOVED_BY_CLOCK;
        return kept.plus(new Flow(0, moved, moved, true, 0, input.lookup(SHARE_MOVED_BY_CLOCK)));
    }

    // Conditions are rarely independent, so the most selective one counts
    private double selectivity(Plan.Filter filter)
    {
        return Expressions.conjuncts(filter.predicate()).stream()
                .flatMap(conjunct -> Equality.of(conjunct).stream())
                .filter(equality -> Expressions.references(equality.right()).isEmpty())
                .flatMap(equality -> Expressions.asColumn(equality.left()).stream())
                .flatMap(column -> distinctValues(filter.input(), ImmutableSet.of(column)).stream())
                .mapToDouble(values -> 1 / values)
                .min()
                .orElse(SELECTIVITY);
    }

    private Flow innerJoin(Plan.InnerJoin join)
    {
        List<Flow> children = join.children().stream().map(child -> of(child).netted(child.outputs())).collect(toImmutableList());
        int largest = Collections.max(IntStream.range(0, children.size()).boxed().toList(), comparingDouble(input -> children.get(input).rows()));
        JoinGraph graph = new JoinGraph(join);
        List<Integer> order = Stream.concat(graph.component(largest, children.size()).stream(), IntStream.range(0, children.size()).boxed())
                .distinct()
                .toList();

        double rows = children.get(largest).rows();
        double joinWork = 0;
        for (int step = 1; step < order.size(); step++) {
            Plan child = join.children().get(order.get(step));
            Flow added = children.get(order.get(step));
            List<Expression> conjuncts = graph.conjunctsAdding(order.get(step), order.subList(0, step));
            List<Expression> keys = conjuncts.stream().filter(graph::isKey).collect(toImmutableList());
            double pairs = rows * fanOut(child, added, keys);
            joinWork += added.rows() * Work.copy(child.outputs()) + (rows + pairs) * Work.probe();
            rows = keys.size() < conjuncts.size() ? min(pairs, max(rows, pairs * SELECTIVITY)) : pairs;
        }
        joinWork += rows * Work.copy(join.outputs());

        Flow all = children.stream().reduce(NOTHING, Flow::plus);
        double share = children.stream().mapToDouble(Flow::changedShare).sum();
        double lookups = 0;
        for (int changed = 0; changed < children.size(); changed++) {
            for (int other = 0; other < children.size(); other++) {
                if (other != changed && children.get(changed).carried() > 0) {
                    Flow read = children.get(other);
                    lookups += read.lookup(max(children.get(changed).changedShare(), shareHit(children.get(changed).changed(), read.rows())));
                }
            }
        }
        // The changed rows are the hash table of each join, which costs more than passing through one
        double deltaWork = all.deltaWork() + lookups + share * (joinWork + rows * (children.size() - 1) * Work.copy(join.outputs()));
        return new Flow(rows, min(share, 2) * rows, share * rows, all.removes(), all.queryWork() + joinWork, deltaWork);
    }

    // The rows of an input that match one row. Without statistics its key is taken to be unique.
    private double fanOut(Plan input, Flow flow, List<Expression> keys)
    {
        if (keys.isEmpty()) {
            return flow.rows();
        }
        double unfiltered = max(flow.rows(), inputsOf(input).stream().mapToLong(inputs::rows).max().orElse(1));
        Set<String> columns = Sets.intersection(Expressions.references(keys), namesOf(input.outputs()));
        return flow.rows() / max(1, min(unfiltered, distinctValues(input, columns).orElse(unfiltered)));
    }

    // A join that keeps every left row
    private Flow matches(Plan join, int sides)
    {
        Plan leftInput = join.children().getFirst();
        Plan rightInput = join.children().getLast();
        Flow left = of(leftInput).netted(leftInput.outputs());
        Flow right = of(rightInput).netted(rightInput.outputs());
        List<Expression> keys = join.expressions().stream()
                .filter(conjunct -> !Equality.between(ImmutableList.of(conjunct), leftInput, rightInput).isEmpty())
                .collect(toImmutableList());
        double pairs = max(left.rows() * max(1, fanOut(rightInput, right, keys)), keys.isEmpty() ? 0 : right.rows());
        double rows = join instanceof Plan.MarkJoin ? left.rows() : pairs;
        double joinWork = right.rows() * Work.copy(rightInput.outputs()) + left.rows() * Work.probe() + rows * Work.copy(join.outputs());

        // A left side that has only some of the keys is touched by only some of the changed rows
        double rightKeys = distinctValues(rightInput, Sets.intersection(Expressions.references(keys), namesOf(rightInput.outputs()))).orElse(0.0);
        double touched = keys.isEmpty() ? min(1, right.changed()) : shareHit(right.changed(), min(max(left.rows(), rightKeys), right.rows()));
        double share = left.changedShare() + touched;
        Flow both = left.plus(right);
        double deltaWork = both.deltaWork();
        if (both.carried() > 0) {
            deltaWork += right.lookup(max(share, shareHit(left.changed(), right.rows()))) + share * (joinWork + left.rows() * Work.window(leftInput.outputs()));
        }
        if (right.carried() > 0) {
            deltaWork += left.lookup(touched) + share * pairs * (Work.net(rightInput.outputs()) + Work.window(join.outputs()));
        }
        double changed = min(2, left.changedShare() + min(right.changedShare(), 2 * touched)) * rows;
        return new Flow(rows, changed, changed, left.removes() || right.carried() > 0, both.queryWork() + joinWork, sides * deltaWork);
    }
}
