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
package io.openivm.rules.stage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.cost.Flows;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.openivm.rules.analysis.Fallibility.needsNoGuard;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static java.lang.Math.exp;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

/**
 * Finds the small, filtered sources that a reader joins a stage's groups with, where looking the changed groups up in them may well spare its statement.
 */
final class Partners
{
    // They are read whole
    private static final long MAX_TABLE_ROWS = 200_000;
    // The lookup costs about half this share of a statement
    private static final double MIN_CHANCE_OF_SPARING = 0.3;

    private final Inputs inputs;
    private final Derivation derivation;
    private final Flows flows;
    private final double changedGroups;

    Partners(Input stage, Plan operator, Inputs inputs, Derivation derivation)
    {
        this.inputs = requireNonNull(inputs, "inputs is null");
        this.derivation = requireNonNull(derivation, "derivation is null");
        this.flows = new Flows(inputs, ImmutableMap.of());
        // Counted from the stored groups, which show what filters and joins have left
        this.changedGroups = operator instanceof Plan.Aggregate aggregate
                ? derivation.estimates().rowsPerKey(aggregate.input(), aggregate.keys())
                  .map(rows -> rows * inputs.rows(stage) * flows.of(aggregate.input()).changedShare())
                  .orElse(0.0)
                : 0;
    }

    /**
     * False if a source of its own has changed, so that the reader runs anyway.
     */
    boolean maySpare(CompiledStage reader)
    {
        return reader.inputs().stream().filter(Input.Source.class::isInstance).allMatch(source -> inputs.change(source).isEmpty());
    }

    /**
     * The partners of a child's columns, given those of the plan's.
     */
    List<Partner> below(Plan plan, Plan child, List<Partner> above)
    {
        Stream<Partner> partners = switch (plan) {
            case Plan.Filter _ -> above.stream();
            case Plan.Project project -> project.assignments().stream()
                    .flatMap(copy -> moved(above.stream(), copy.column(), exactColumn(copy.expression(), child)));
            case Plan.InnerJoin join -> throughJoin(join, child, join.children(), above);
            case Plan.MarkJoin join -> throughJoin(join, child, ImmutableList.of(join.left()), above);
            case Plan.OuterJoin join when join.preserved() == Plan.OuterJoin.Side.LEFT -> throughJoin(join, child, ImmutableList.of(join.left()), above);
            default -> Stream.empty();
        };
        return partners.filter(partner -> child.outputs().contains(partner.column())).toList();
    }

    /**
     * @param deciding the inputs without a match in which a row of any other is of no use
     */
    private Stream<Partner> throughJoin(Plan join, Plan child, List<Plan> deciding, List<Partner> above)
    {
        List<Plan> others = deciding.stream().filter(other -> other != child).toList();
        List<Partner> partners = new ArrayList<>(above);
        for (Plan other : others) {
            for (Equality equality : Equality.between(join.expressions(), child, other)) {
                exactColumn(equality.right(), other).ifPresent(key -> {
                    Stream<Partner> ofKey = Stream.concat(above.stream(), partner(other, key, others, join.expressions()).stream());
                    moved(ofKey, key, exactColumn(equality.left(), child)).forEach(partners::add);
                });
            }
        }
        return partners.stream();
    }

    private static Stream<Partner> moved(Stream<Partner> partners, Column from, Optional<Column> to)
    {
        return partners.filter(partner -> partner.column().equals(from))
                .flatMap(partner -> to.filter(column -> column.type().equals(from.type())).map(partner::of).stream());
    }

    private static Optional<Column> exactColumn(Expression expression, Plan plan)
    {
        return plan.outputs().stream().filter(column -> column.ref().equals(expression) && column.type().groupsExactly()).findFirst();
    }

    // The input with the key, and the others that narrow it down
    private Optional<Partner> partner(Plan input, Column key, List<Plan> others, List<Expression> conjuncts)
    {
        if (!isQuick(input)) {
            return Optional.empty();
        }
        List<Plan> quick = others.stream().filter(this::isQuick).toList();
        List<Plan> connected = quick.size() == 1 ? quick : connectedTo(input, joinOf(quick, conjuncts));
        Plan rows = connected.size() == 1 ? input : joinOf(connected, conjuncts);
        return flows.distinctValues(input, ImmutableSet.of(key.name()))
                .map(values -> flows.of(rows).rows() / values)
                .filter(share -> exp(-changedGroups * share) - exp(-changedGroups) >= MIN_CHANCE_OF_SPARING)
                .map(share -> new Partner(key, derivation.versions().whole(withLargestFirst(rows), Version.PREVIOUS), key, share));
    }

    // It is evaluated apart from the rest of the query, so nothing in it may need a guard
    private boolean isQuick(Plan plan)
    {
        return nodesOf(plan).stream().allMatch(node -> node.expressions().stream().allMatch(Fallibility::needsNoGuard) && switch (node) {
            case Plan.Scan scan -> scan.input() instanceof Input.Source && inputs.rows(scan.input()) <= MAX_TABLE_ROWS;
            case Plan.Project _, Plan.Filter _ -> true;
            case Plan.InnerJoin join -> connectedTo(join.children().getFirst(), join).size() == join.children().size();
            default -> false;
        });
    }

    private static Plan.InnerJoin joinOf(List<Plan> children, List<Expression> conjuncts)
    {
        Set<String> columns = namesOf(children.stream().flatMap(child -> child.outputs().stream()).toList());
        List<Expression> among = conjuncts.stream().filter(conjunct -> Equality.readsOnly(conjunct, columns) && needsNoGuard(conjunct)).toList();
        return new Plan.InnerJoin(children, among);
    }

    private static List<Plan> connectedTo(Plan child, Plan.InnerJoin join)
    {
        return Lists.transform(new JoinGraph(join).component(join.children().indexOf(child), join.children().size()), join.children()::get);
    }

    // A delta's joins run in the order in which they are written
    private Plan withLargestFirst(Plan plan)
    {
        return rewriteBottomUp(plan, node -> node instanceof Plan.InnerJoin join
                ? join.withChildren(connectedTo(Collections.max(join.children(), comparingLong(derivation.estimates()::rows)), join))
                : node);
    }
}
