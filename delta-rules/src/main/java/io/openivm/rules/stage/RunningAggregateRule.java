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
import io.openivm.rules.aggregate.Accumulator;
import io.openivm.rules.aggregate.RunningAggregates;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.derive.Delta;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Probe;
import io.openivm.rules.derive.RowIdentity;
import io.openivm.rules.derive.RowLimits;
import io.openivm.rules.derive.StreamedDeltas;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.assignEach;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nulls;
import static io.openivm.rules.tree.Plans.opaqueOne;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.repeat;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.anyOf;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.filtered;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.notEqual;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.or;
import static java.util.Objects.requireNonNull;

/**
 * An aggregation whose state is linear in its input, so that for each group {@code state' = state + summary(ΔR)}.
 * A group that loses an extreme, or a row of a sketch, is read again. A group with no rows left goes, unless the aggregation has no keys.
 */
final class RunningAggregateRule
        implements StreamingRule
{
    // Holding this many rows takes about 20 MB. Beyond this share, streaming all rows is not much slower
    private static final long MIN_HELD_ROWS = 150_000;
    private static final long ROWS_PER_HELD_ROW = 40;
    // Grouping this many stored rows again is quicker than evaluating the change twice
    private static final long MAX_REGROUPED_ROWS = 500_000;

    private final Plan.Aggregate aggregate;
    private final RunningAggregates running;
    private final List<Column> state;
    private final List<Column> oldState;
    private final List<Column> groupKeys;
    private final Column lost = Column.create("lost", SqlType.BOOLEAN);

    RunningAggregateRule(Plan.Aggregate aggregate, RunningAggregates running)
    {
        this.aggregate = requireNonNull(aggregate, "aggregate is null");
        this.running = requireNonNull(running, "running is null");
        this.state = columnsOf(running.state());
        this.oldState = copiesOf(state);
        this.groupKeys = copiesOf(aggregate.keys());
    }

    @Override
    public String name()
    {
        if (!running.sketches().isEmpty()) {
            return "merged sketches, rereading groups that lose a row";
        }
        return running.isLinear() ? "running state" : "running state, rereading groups that lose an extreme";
    }

    @Override
    public Plan definition()
    {
        return withResults(new Plan.Aggregate(aggregate.input(), aggregate.keys(), running.state()), aggregate.keys(), ImmutableList.of());
    }

    @Override
    public List<Column> retained()
    {
        return concat(aggregate.keys(), state);
    }

    @Override
    public List<Column> keys(Layout layout)
    {
        return aggregate.keys();
    }

    @Override
    public Optional<Plan> writes(Derivation derivation, Layout layout)
    {
        return writes(inputChanges(derivation), derivation, layout, ImmutableMap.of());
    }

    @Override
    public Optional<Plan> limitedWrites(Derivation derivation, Layout layout)
    {
        return replacingWrites(derivation, layout, ImmutableMap.of());
    }

    @Override
    public Optional<Plan> replacingWrites(Derivation derivation, Layout layout, Map<Column, String> replaced)
    {
        long allowance = Math.max(MIN_HELD_ROWS, derivation.estimates().rows(aggregate) / ROWS_PER_HELD_ROW);
        RowLimits limits = new RowLimits(aggregate, allowance, derivation.estimates());
        return writes(inputChanges(derivation).map(delta -> limits.limit(delta, false)), derivation, layout, replaced);
    }

    @Override
    public Optional<Plan> streamedWrites(Derivation derivation, Layout layout)
    {
        return writes(new StreamedDeltas(derivation).delta(aggregate.input()), derivation, layout, ImmutableMap.of());
    }

    private Optional<Plan> writes(Optional<Delta> changes, Derivation derivation, Layout layout, Map<Column, String> replaced)
    {
        List<Column> ofStoredRow = concat(ImmutableList.of(layout.storedRow()), ImmutableList.copyOf(replaced.keySet()));
        return changedGroups(changes, derivation, layout, replaced).map(groups -> {
            Expression copies = unlessRowIsMissing(ifElse(exists(), bigint(1), bigint(0)));
            List<Assignment> values = layout.values().stream()
                    .map(value -> Fallibility.mayFail(value.expression()) ? new Assignment(value.column(), onlyIf(exists(), value.expression())) : value)
                    .collect(toImmutableList());
            return new Plan.Project(
                    withResults(groups, groupKeys, ofStoredRow),
                    concat(append(values, new Assignment(layout.copies(), copies)), identities(ofStoredRow)));
        });
    }

    @Override
    public Optional<Delta> changes(Derivation derivation, Layout layout)
    {
        if (running.hasTies()) {
            return Optional.empty();
        }
        return changedGroups(inputChanges(derivation), derivation, layout, ImmutableMap.of()).map(groups -> {
            Column isNew = Column.create("is_new", SqlType.BOOLEAN);
            Assignment weight = new Assignment(Delta.newWeight(), ifElse(isNew.ref(), bigint(1), bigint(-1)));
            List<Assignment> eitherState = zip(state, oldState, (now, before) -> new Assignment(now, ifElse(isNew.ref(), now.ref(), before.ref())));
            Plan versions = new Plan.Project(RowIdentity.twice(groups, isNew), append(concat(identities(groupKeys), eitherState), weight));
            Plan rows = withResults(filter(versions, Expressions.conjuncts(exists())), groupKeys, ImmutableList.of(weight.column()));
            return new Delta(layout.of(rows, weight.column()), false, Delta.Form.PHANTOM_FREE);
        });
    }

    @Override
    public Optional<Plan> current(Derivation derivation, Layout layout)
    {
        Plan stored = layout.stored(retained());
        if (!running.isLinear() || derivation.estimates().rows(stored) > MAX_REGROUPED_ROWS) {
            return Optional.empty();
        }
        return derivation.delta(aggregate.input()).map(this::summarize).map(summary -> {
            List<Column> changes = summary.groups().outputs().subList(groupKeys.size(), summary.groups().outputs().size());
            Plan both = unionAll(ImmutableList.of(
                    new Plan.Project(stored, concat(assign(groupKeys, refs(aggregate.keys())), concat(identities(state), nulls(changes)))),
                    new Plan.Project(summary.groups(), concat(identities(groupKeys), concat(nulls(state), identities(changes))))));
            Plan groups = new Plan.Project(
                    new Plan.Aggregate(both, groupKeys, RowIdentity.carry(concat(state, changes))),
                    concat(identities(groupKeys), assign(state, summary.merged())));
            return layout.of(withResults(new Plan.Filter(groups, unlessRowIsMissing(exists())), groupKeys, ImmutableList.of()));
        });
    }

    // A row that is removed and added again as it was should not count as a lost extreme
    private Optional<Delta> inputChanges(Derivation derivation)
    {
        return derivation.delta(aggregate.input()).map(delta -> running.isLinear() ? delta : delta.cancelled());
    }

    // The groups whose state changes: their keys, their new state, their old state and their stored row
    private Optional<Plan> changedGroups(Optional<Delta> inputChanges, Derivation derivation, Layout layout, Map<Column, String> replaced)
    {
        return inputChanges.map(delta -> {
            Summary summary = summarize(running.sketches().stream().allMatch(Accumulator.Sketch::isOfSet) ? delta : withUnitWeights(delta));
            // Trino plans a test of the summary sooner than one of the new state, and fewer groups are looked up
            Plan changes = running.isLinear() ? new Plan.Filter(summary.groups(), anyOf(summary.effects())) : summary.groups();
            List<Expression> losses = summary.losses();
            Plan joined = derivation.lookups().inGroups(layout.stored(retained(), replaced), PREVIOUS, aggregate.keys(), changes, groupKeys, TRUE).outerJoin(changes);
            Plan groups = new Plan.Project(joined, ImmutableList.<Assignment>builder()
                    .addAll(identities(groupKeys))
                    .addAll(assign(state, summary.merged()))
                    .addAll(assign(oldState, refs(state)))
                    .addAll(identities(ImmutableList.copyOf(replaced.keySet())))
                    .add(Assignment.identity(layout.storedRow()))
                    .add(new Assignment(lost, anyOf(losses)))
                    .build());
            if (running.isLinear()) {
                return groups;
            }
            groups = new Plan.Filter(groups, and(
                    or(lost.ref(), notEqual(identityOf(refs(state)), identityOf(refs(oldState)))),
                    or(isNotNull(layout.storedRow().ref()), notEqual(running.rowCount().ref(), number(0)))));
            return losses.isEmpty() ? groups : reread(groups, derivation);
        });
    }

    // A digest interpolates around a value of weight two, but not around two values
    private static Delta withUnitWeights(Delta delta)
    {
        Expression weight = delta.weight().ref();
        Plan repeated = repeat(delta.plan(), call("abs", weight), delta.plan().outputs());
        Assignment unit = new Assignment(delta.weight(), call("sign", weight));
        return delta.map(new Plan.Project(repeated, append(identities(delta.columns()), unit)), delta.columns());
    }

    /**
     * @param groups the keys of each changed group, and the summary of its changes
     * @param merged the new state, from the old and the summary
     * @param losses the conditions under which it cannot be trusted
     * @param effects the conditions under which its linear parts change
     */
    private record Summary(Plan groups, List<Expression> merged, List<Expression> losses, List<Expression> effects) {}

    private Summary summarize(Delta delta)
    {
        List<Assignment> summary = new ArrayList<>();
        List<Expression> merged = new ArrayList<>();
        List<Expression> losses = new ArrayList<>();
        List<Expression> effects = new ArrayList<>();
        for (Accumulator accumulator : running.accumulators()) {
            List<Assignment> part = accumulator.ofChanges(delta.weight().ref());
            List<Expression> values = accumulator.merge(refs(columnsOf(accumulator.ofRows())), refs(columnsOf(part)));
            summary.addAll(part);
            merged.addAll(values);
            accumulator.isLost(values, refs(columnsOf(part))).filter(_ -> !delta.appendOnly()).ifPresent(losses::add);
            if (accumulator instanceof Accumulator.Linear linear) {
                effects.add(linear.changesState(refs(columnsOf(part))));
            }
        }
        List<Assignment> all = aggregate.keys().isEmpty()
                ? ImmutableList.of(Assignment.of("all", SqlType.BIGINT, opaqueOne(delta.plan())))
                : ImmutableList.of();
        Plan groups = new Plan.Aggregate(extend(delta.plan(), all), concat(aggregate.keys(), columnsOf(all)), summary);
        Plan keyed = new Plan.Project(groups, concat(assign(groupKeys, refs(aggregate.keys())), identities(columnsOf(summary))));
        return new Summary(keyed, merged, losses, effects);
    }

    private Plan reread(Plan groups, Derivation derivation)
    {
        Plan numbered = RowIdentity.numbered(groups);
        Assignment present = Assignment.of("present", SqlType.BOOLEAN, TRUE);
        Column row = numbered.outputs().getLast();
        Expression needed = and(lost.ref(), exists());
        if (running.hasLargeValues()) {
            // The join would copy the sketches for each row of their group, so they go on a twin that matches nothing
            Column matches = Column.create("matches", SqlType.BOOLEAN);
            Set<Column> light = ImmutableSet.<Column>builder().addAll(groupKeys).add(row, lost, running.rowCount(), matches).build();
            Plan twins = RowIdentity.twice(numbered, matches);
            numbered = new Plan.Project(twins, assignEach(twins.outputs(), column -> onlyIf(light.contains(column) ? TRUE : not(matches.ref()), column.ref())));
            needed = and(matches.ref(), needed);
        }
        Probe probe = derivation.lookups().inGroups(aggregate.input(), CURRENT, aggregate.keys(), numbered, groupKeys, needed);

        Map<Column, Assignment> fresh = new LinkedHashMap<>();
        running.accumulators().stream()
                .filter(accumulator -> !accumulator.isLinear())
                .flatMap(accumulator -> accumulator.ofRows().stream())
                .forEach(part -> {
                    Expression ofPresentRows = filtered((FunctionCall) part.expression(), present.column().ref());
                    fresh.put(part.column(), new Assignment(part.column().copy(), ofPresentRows));
                });
        Plan rows = new Plan.Aggregate(
                new Probe(extend(probe.rows(), present), probe.conjuncts()).outerJoin(numbered),
                ImmutableList.of(row),
                concat(RowIdentity.carry(groups.outputs()), ImmutableList.copyOf(fresh.values())));
        return new Plan.Project(rows, assignEach(groups.outputs(), column ->
                fresh.containsKey(column) ? ifElse(lost.ref(), fresh.get(column).column().ref(), column.ref()) : column.ref()));
    }

    private Expression exists()
    {
        return aggregate.keys().isEmpty() ? TRUE : greater(running.rowCount().ref(), number(0));
    }

    private Expression unlessRowIsMissing(Expression value)
    {
        return ifElse(less(running.rowCount().ref(), number(0)), BagRule.missingRow(), value);
    }

    private Plan withResults(Plan groups, List<Column> keys, List<Column> others)
    {
        Set<String> results = namesOf(columnsOf(running.results()));
        List<Assignment> exactKeys = assign(aggregate.keys(), refs(keys)).stream()
                .filter(key -> !results.contains(key.column().name()))
                .collect(toImmutableList());
        return new Plan.Project(groups, concat(concat(exactKeys, running.results()), identities(concat(state, others))));
    }
}
