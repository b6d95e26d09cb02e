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
import com.google.common.collect.Iterables;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.cost.TimeKey;
import io.openivm.rules.cost.Work;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.stage.Operators;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.BetweenPredicate;
import io.trino.sql.tree.ComparisonPredicate;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.InListExpression;
import io.trino.sql.tree.InPredicate;
import io.trino.sql.tree.LikePredicate;
import io.trino.sql.tree.LogicalExpression;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.StringLiteral;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.sourcesOf;
import static io.openivm.rules.tree.Plans.withoutSelection;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Estimates of a query's rows and values, from statistics. A table that they do not cover counts as empty.
 */
final class Sizes
{
    /**
     * What one more statement adds to a refresh, in the units of {@link Work}.
     */
    static final double STATEMENT_WORK = 150_000;

    // The shares of rows that conditions are taken to keep, where statistics do not tell
    private static final double EQUALITY = 0.1;
    private static final double PREFIX = 0.01;
    private static final double PATTERN = 0.05;
    private static final double RANGE = 0.25;
    private static final double COMPARISON = 1 / 3.0;
    private static final double OTHER = 0.9;

    private final Statistics statistics;
    private final Map<Plan, Double> rows = new IdentityHashMap<>();

    Sizes(Statistics statistics)
    {
        this.statistics = requireNonNull(statistics, "statistics is null");
    }

    static String text(double count)
    {
        return String.valueOf(new BigDecimal(count).round(new MathContext(2)).longValue());
    }

    static String tablesOf(Plan plan)
    {
        return inputsOf(plan).stream()
                .map(input -> input instanceof Input.Source source ? source.name().table() : TreePrinter.nameOf(input))
                .collect(joining(", "));
    }

    double rows(Plan plan)
    {
        if (!rows.containsKey(plan)) {
            rows.put(plan, min(estimateRows(plan), Long.MAX_VALUE));
        }
        return rows.get(plan);
    }

    /**
     * The rows of the largest table under the plan.
     */
    double tableRows(Plan plan)
    {
        return inputsOf(plan).stream().mapToLong(input -> statistics.rows().getOrDefault(input, 0L)).max().orElse(0);
    }

    /**
     * The work of finding some rows by a key that no table is ordered by: a scan of each source, or of the stage that stands for it.
     */
    double lookupWork(Plan plan)
    {
        return isStored(plan) || plan instanceof Plan.Scan
                ? rows(plan) * Work.scan(plan.outputs())
                : plan.children().stream().mapToDouble(this::lookupWork).sum();
    }

    /**
     * The sources that a lookup would scan, as opposed to those behind a stage.
     */
    static List<Plan> scannedSources(Plan plan)
    {
        if (plan instanceof Plan.Scan scan && scan.input() instanceof Input.Source) {
            return ImmutableList.of(scan);
        }
        return plan.children().stream().filter(_ -> !isStored(plan)).flatMap(child -> scannedSources(child).stream()).collect(toImmutableList());
    }

    /**
     * How many groups the columns make, taking them to be independent, and one without statistics to be unique.
     */
    double groups(Plan plan, Collection<String> columns)
    {
        double groups = 1;
        for (String column : columns) {
            groups = min(rows(plan), groups * values(plan, column).orElse(rows(plan)));
        }
        return groups;
    }

    /**
     * The share of the first plan's rows that find a match in the second. The keys of one are taken to include those of the other.
     */
    double matchedShare(Plan plan, String key, Plan other, String otherKey)
    {
        if (tableRows(other) == 0) {
            // It is yet to be loaded, or nothing is known of it
            return 1;
        }
        double keys = values(plan, key).or(() -> Origin.of(other, otherKey).flatMap(this::values)).orElse(tableRows(other));
        return min(1, groups(other, ImmutableSet.of(otherKey)) / max(1, keys));
    }

    /**
     * How many rows of the other plan join one row of the first.
     */
    private double matches(Plan plan, Plan other, List<Expression> conjuncts)
    {
        Set<String> keys = Equality.keysOf(other, conjuncts, plan);
        if (Equality.between(conjuncts, plan, other).isEmpty()) {
            return max(1, rows(other));
        }
        return matchedShare(plan, other, conjuncts) * (keys.isEmpty() ? 1 : max(1, rows(other) / max(1, groups(other, keys))));
    }

    Optional<Statistics.TimeSpan> spanOf(TimeKey key)
    {
        return key.origin().input() instanceof Input.Source source ? statistics.timeSpan(source, key.origin().field()) : Optional.empty();
    }

    private Optional<Double> values(Plan plan, String column)
    {
        Optional<Double> values = switch (plan) {
            case Plan.Scan scan -> Origin.of(scan, column).flatMap(this::values);
            case Plan.Project project -> sourcesOf(project.assignments(), ImmutableSet.of(column)).stream()
                    .findFirst()
                    .flatMap(copied -> values(project.input(), copied));
            case Plan.UnionAll union -> {
                int position = Iterables.indexOf(union.outputs(), output -> output.name().equals(column));
                yield union.children().stream().flatMap(child -> values(child, child.outputs().get(position).name()).stream()).max(naturalOrder());
            }
            default -> plan.children().stream().filter(child -> namesOf(child.outputs()).contains(column)).findFirst().flatMap(child -> values(child, column));
        };
        return values.map(count -> min(count, rows(plan)));
    }

    private Optional<Double> values(Origin origin)
    {
        return origin.input() instanceof Input.Source source ? statistics.distinctValues(source, origin.field()).map(Long::doubleValue) : Optional.empty();
    }

    static boolean isStored(Plan plan)
    {
        return Operators.isStateful(plan) || plan instanceof Plan.Shared;
    }

    private double estimateRows(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> tableRows(scan);
            case Plan.Values values -> values.rows().size();
            case Plan.Filter filter -> rows(filter.input()) * selectivity(filter.predicate(), filter.input());
            case Plan.InnerJoin join -> innerJoin(join);
            case Plan.OuterJoin join -> rows(join.left()) * max(1, matches(join.left(), join.right(), join.conjuncts()));
            case Plan.UnionAll union -> union.children().stream().mapToDouble(this::rows).sum();
            case Plan.Aggregate aggregate -> groups(aggregate.input(), namesOf(aggregate.keys()));
            case Plan.TopN topN -> min(rows(topN.input()), topN.count() * groups(topN.input(), namesOf(topN.partition())));
            case Plan.Project _, Plan.MarkJoin _, Plan.Unnest _, Plan.Window _, Plan.MatchRecognize _, Plan.Shared _ -> rows(plan.children().getFirst());
        };
    }

    // From the largest input outwards, each by its most selective link to those before it
    private double innerJoin(Plan.InnerJoin join)
    {
        List<Plan> inputs = join.children();
        int largest = Collections.max(IntStream.range(0, inputs.size()).boxed().toList(), comparingDouble(input -> rows(inputs.get(input))));
        List<Integer> order = Stream.concat(new JoinGraph(join).component(largest, inputs.size()).stream(), IntStream.range(0, inputs.size()).boxed())
                .distinct()
                .toList();
        double result = rows(inputs.get(largest));
        for (int step = 1; step < order.size(); step++) {
            Plan added = inputs.get(order.get(step));
            result *= order.subList(0, step).stream().mapToDouble(earlier -> matches(inputs.get(earlier), added, join.conjuncts())).min().orElseThrow();
        }
        return result;
    }

    private double matchedShare(Plan plan, Plan other, List<Expression> conjuncts)
    {
        return Equality.between(conjuncts, plan, other).stream()
                .flatMap(equality -> Expressions.asColumn(equality.left())
                        .flatMap(key -> Expressions.asColumn(equality.right()).map(otherKey -> matchedShare(plan, key, other, otherKey)))
                        .stream())
                .min(naturalOrder())
                .orElse(1.0);
    }

    private double selectivity(Expression condition, Plan input)
    {
        return switch (condition) {
            case LogicalExpression logical when logical.getOperator() == LogicalExpression.Operator.AND -> logical.getTerms().stream()
                    .mapToDouble(term -> selectivity(term, input))
                    .reduce(1, (some, more) -> some * more);
            case LogicalExpression logical -> min(1, logical.getTerms().stream().mapToDouble(term -> selectivity(term, input)).sum());
            case Identifier name when withoutSelection(input) instanceof Plan.MarkJoin join && join.mark().ref().equals(name) -> {
                yield matchedShare(join.left(), join.right(), join.conjuncts());
            }
            case Predicated test -> switch (test.getPredicate()) {
                case ComparisonPredicate comparison -> switch (comparison.getOperator()) {
                    case EQUAL -> min(shareOfOneValue(test.getValue(), input).orElse(1.0), shareOfOneValue(comparison.getRight(), input).orElse(1.0));
                    case NOT_EQUAL -> OTHER;
                    case LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL -> COMPARISON;
                };
                case InPredicate in when !in.isNegated() && in.getValueList() instanceof InListExpression list -> {
                    yield min(1, list.getValues().size() * shareOfOneValue(test.getValue(), input).orElse(1.0));
                }
                case LikePredicate like when !like.isNegated() && like.getPattern() instanceof StringLiteral text -> {
                    yield text.getValue().startsWith("%") ? PATTERN : PREFIX;
                }
                case BetweenPredicate between when !between.isNegated() -> RANGE;
                default -> OTHER;
            };
            default -> OTHER;
        };
    }

    // Empty for a constant
    private Optional<Double> shareOfOneValue(Expression value, Plan input)
    {
        if (Expressions.references(value).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(Expressions.asColumn(value).flatMap(column -> values(input, column)).map(count -> 1 / max(1, count)).orElse(EQUALITY));
    }
}
