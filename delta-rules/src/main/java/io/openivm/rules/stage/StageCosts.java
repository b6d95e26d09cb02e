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

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.openivm.rules.aggregate.Accumulator;
import io.openivm.rules.aggregate.RunningAggregates;
import io.openivm.rules.cost.Flow;
import io.openivm.rules.cost.Flows;
import io.openivm.rules.cost.TimeKey;
import io.openivm.rules.cost.Work;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.ChangeSize;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Spread;
import io.openivm.rules.spi.StageEstimate;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;

import java.util.List;
import java.util.Map;
import java.util.Set;

import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * What each rule adds to the work of the stateless operators under it.
 */
final class StageCosts
{
    // Without statistics. Too few errs towards a delta, which is then measured; too many would rebuild for ever.
    private static final double ROWS_PER_PARTITION = 8;
    private static final double ROWS_REWRITTEN_PER_CHANGED_ROW = 3;
    private static final double VALUES_THAT_SET_A_SKETCH = 3_000;
    private static final double SHARE_OF_LATEST_PERIOD = 0.02;
    // Of more, a dynamic filter keeps only the range
    private static final double MAX_FILTERED_KEYS = 50_000;

    private static final double FEW_KEYS = 10_000;

    private record Effect(double changedRows, double delta, double query) {}

    private final RuleKind kind;
    private final Plan operator;
    private final Plan input;
    private final List<Column> columns;
    private final Inputs inputs;
    private final Flows flows;
    private final Flow flow;
    private final double stored;

    StageCosts(RuleKind kind, Plan operator, Layout layout, Inputs inputs, Map<Input, ChangeSize> sizes)
    {
        this.kind = requireNonNull(kind, "kind is null");
        this.operator = requireNonNull(operator, "operator is null");
        this.inputs = requireNonNull(inputs, "inputs is null");
        this.input = Operators.isStateful(operator) ? operator.children().getFirst() : operator;
        this.columns = layout.columns();
        this.flows = new Flows(inputs, sizes);
        this.flow = flows.of(input);
        this.stored = inputs.rows(new Input.State(layout.stage()));
    }

    StageEstimate estimate()
    {
        Effect effect = switch (kind) {
            case APPLY_DELTA, MIRROR -> bag();
            case RUNNING_STATE, MERGED_SKETCHES -> running(kind.runningState((Plan.Aggregate) operator).orElseThrow());
            case LOOKED_UP_VALUES -> lookedUp();
            case TOP_N -> topN();
            case RUNNING_WINDOW -> continued();
            case BOUNDED_WINDOW, RECOMPUTE_KEYS -> recomputed();
        };
        double rows = max(stored, effect.changedRows() / 2);
        return new StageEstimate(
                inputsOf(operator).stream().mapToLong(inputs::rows).sum(),
                Math.round(rows),
                flow.changedShare(),
                Math.round(effect.changedRows()),
                hasTextKeys(),
                effect.delta(),
                effect.query(),
                comparison(rows),
                effect.changedRows() * Work.write(columns) * (flow.removes() ? 0.5 : 1),
                rows * Work.write(columns));
    }

    private boolean hasTextKeys()
    {
        // These find their groups by an outer join, whose filter is as small wherever its scan runs
        Plan joins = kind == RuleKind.RUNNING_STATE || kind == RuleKind.MERGED_SKETCHES ? input : operator;
        return nodesOf(joins).stream().anyMatch(node -> node.children().stream().anyMatch(child -> hasTextKeys(child, lookupKeysOf(node))));
    }

    private static Set<String> lookupKeysOf(Plan node)
    {
        return switch (node) {
            case Plan.InnerJoin _, Plan.OuterJoin _, Plan.MarkJoin _ -> Expressions.references(node.expressions());
            case Plan.Aggregate aggregate -> Sets.union(namesOf(aggregate.keys()), Expressions.references(distinctCalls(aggregate)));
            default -> namesOf(Operators.keysOf(node));
        };
    }

    private static List<Expression> distinctCalls(Plan aggregate)
    {
        return aggregate.expressions().stream().filter(call -> ((FunctionCall) call).isDistinct()).toList();
    }

    private boolean hasTextKeys(Plan rows, Set<String> keys)
    {
        return rows.outputs().stream()
                .filter(column -> keys.contains(column.name()) && column.type().isOneOf("varchar", "char", "varbinary", "uuid"))
                .anyMatch(column -> flows.distinctValues(rows, ImmutableSet.of(column.name())).orElse(Double.POSITIVE_INFINITY) > FEW_KEYS);
    }

    private Effect bag()
    {
        // The stored rows tell how far off the estimate of the whole is
        double changed = stored == 0 || flow.changedShare() >= 1 ? flow.changed() : flow.changedShare() * stored / (1 - flow.changedShare() / 2);
        double removals = flow.removes() ? lookupStored(0) + changed * (Work.window(columns) + Work.remove(columns) / 2) : 0;
        return new Effect(changed, flow.netted(columns).deltaWork() + removals, flow.queryWork());
    }

    private Effect running(RunningAggregates running)
    {
        double groups = changedKeys(stored);
        double delta = flow.deltaWork() + flow.carried() * Work.group(input.outputs(), groups) + lookupStored(0) + groups * Work.remove(columns);
        if (flow.removes() && !running.isLinear()) {
            // One row of a group is its extreme, so a group is read again for about that share of the removed rows
            delta += flow.carried() * Work.net(input.outputs()) + flow.lookup(flow.changedShare());
        }
        if (flow.removes() && !running.sketches().isEmpty()) {
            double lost = min(groups / max(stored, 1), Flows.shareHit(removedRows() * chanceOfLoss(running), stored));
            double perRow = Work.group(input.outputs(), stored) + Work.copy(input.outputs());
            delta += max(lost, unprunedShare(lost * stored)) * matchAllRows() + lost * flow.rows() * perRow;
        }
        return new Effect(groups + min(groups, stored), delta, flow.queryWork() + flow.rows() * Work.group(input.outputs(), stored));
    }

    // The share of the input that a lookup of some random groups passes over, because their keys are computed
    private double unprunedShare(double groups)
    {
        List<Column> keys = Operators.keysOf(operator);
        return TimeKey.among(keys, input).filter(TimeKey::isComputed).map(time -> {
            double periods = min(groups, flows.changedValues(input, ImmutableSet.of(time.key().name())).orElse(groups));
            // The periods that a survey finds, or else all that lies between the first and the last
            return TimeKey.widelyChanged(time.origin(), time.days(), inputs)
                    .map(spread -> spread.share() * Flows.shareHit(periods, spread.days() / time.days()))
                    .orElse(max(0, (periods - 1) / (periods + 1)));
        }).orElse(Lookups.storedKeys(input, keys).isEmpty() && !keys.isEmpty() ? min(groups, 1) : 0);
    }

    private double matchAllRows()
    {
        return flow.queryWork() + flow.rows() * Work.matchGroup();
    }

    private double removedRows()
    {
        if (!flow.removes()) {
            return 0;
        }
        List<Change> changes = inputsOf(input).stream().map(inputs::change).toList();
        double removed = changes.stream().mapToLong(Change::removed).sum();
        return flow.changed() * (removed == 0 ? 0.5 : removed / changes.stream().mapToLong(Change::rows).sum());
    }

    // That a removed row costs its group a sketch
    private double chanceOfLoss(RunningAggregates running)
    {
        double chance = 0;
        for (Accumulator.Sketch sketch : running.sketches()) {
            double rows = flow.rows() / max(stored, 1);
            double values = min(rows, flows.distinctValues(input, Expressions.references(argumentsOf(sketch.function()))).orElse(rows));
            chance += sketch.isOfSet() ? VALUES_THAT_SET_A_SKETCH / max(values, 1) : 1;
        }
        return min(chance, 1);
    }

    private Effect lookedUp()
    {
        double groups = changedKeys(stored);
        double reached = TimeKey.among(Operators.keysOf(operator), input)
                .map(time -> inputs.spread(time.origin().input(), time.origin().field()).map(Spread::share).orElse(SHARE_OF_LATEST_PERIOD))
                .orElse(1.0);
        double values = flows.distinctValues(input, Expressions.references(distinctCalls(operator))).orElse(flow.rows());
        double matched = flow.changed() > MAX_FILTERED_KEYS ? 1 : Flows.shareHit(flow.changed(), values);
        double perRow = Work.net(input.outputs());
        double delta = 2 * flow.deltaWork() + 3 * flow.carried() * perRow + lookupStored(0) + groups * Work.remove(columns)
                + min(1, reached + flow.changedShare()) * (flow.queryWork() + matched * flow.rows() * Work.matchGroup());
        return new Effect(groups + min(groups, stored), delta, flow.queryWork() + flow.rows() * perRow);
    }

    private Effect topN()
    {
        double partitions = max(1, stored / ((Plan.TopN) operator).count());
        double share = min(1, changedKeys(partitions) / partitions);
        double perRow = Work.group(input.outputs(), stored) + Work.probe();
        double delta = flow.netted(input.outputs()).deltaWork() + flow.changed() * perRow + lookupStored(share) + comparison(share * stored);
        if (flow.removes()) {
            double reread = min(share, ROWS_PER_PARTITION * flow.changedShare());
            delta += flow.lookup(reread) + reread * flow.rows() * perRow;
        }
        return new Effect(min(2 * stored, flow.changed()), delta, flow.queryWork() + flow.rows() * perRow);
    }

    // Added rows are taken to come last in their partitions, and removed ones to be in the middle
    private Effect continued()
    {
        double affected = affectedShare() * stored;
        double following = flow.removes() ? affected / 2 : 0;
        double perRow = Work.window(input.outputs()) + Work.evaluate(operator.expressions()) * 5;
        double delta = flow.netted(input.outputs()).deltaWork() + lookupStored(affectedShare()) + affected * Work.probe()
                + flow.changed() * perRow + following * (2 * perRow + Work.remove(columns));
        return new Effect(flow.changed() + 2 * following, delta, flow.queryWork() + flow.rows() * perRow);
    }

    private double affectedShare()
    {
        List<Column> keys = Operators.keysOf(operator);
        double partitions = operator instanceof Plan.Aggregate
                ? max(stored, 1)
                : max(1, min(flow.rows(), flows.distinctValues(input, namesOf(keys)).orElse(flow.rows() / ROWS_PER_PARTITION)));
        return keys.isEmpty() ? 1 : min(1, changedKeys(partitions) / partitions);
    }

    private Effect recomputed()
    {
        List<Column> keys = Operators.keysOf(operator);
        double share = affectedShare();
        double scattered = share;
        // These are recomputed only over a table that is in the order of time, whose added rows will be the latest
        boolean hasDistinct = operator instanceof Plan.Aggregate && !distinctCalls(operator).isEmpty();
        if (hasDistinct && TimeKey.among(keys, input).isPresent()) {
            scattered = min(share, Flows.shareHit(removedRows(), stored));
            share = min(share, scattered + flow.changedShare() + SHARE_OF_LATEST_PERIOD);
        }
        if (kind == RuleKind.BOUNDED_WINDOW) {
            double reach = Reach.of((Plan.Window) operator).orElseThrow().typicalRows();
            share = min(share, flow.changedShare() * (1 + reach));
        }
        double perRow = operator instanceof Plan.Aggregate
                ? Work.net(input.outputs())
                : Work.window(input.outputs()) + Work.evaluate(operator.expressions()) * 5;
        double operatorWork = flow.rows() * perRow;
        double changed = min(2 * share * stored + flow.changed(), flow.changed() * ROWS_REWRITTEN_PER_CHANGED_ROW);
        double compared = kind == RuleKind.BOUNDED_WINDOW ? min(share * stored, changed) : share * stored;
        // Unless one pass does it, the affected keys are worked out for the input and again for the stored rows
        int evaluations = keys.isEmpty() ? 0 : kind == RuleKind.RECOMPUTE_KEYS && operator instanceof Plan.Window ? 1 : 2;
        double delta = evaluations * flow.netted(input.outputs()).deltaWork()
                + flow.lookup(share) + share * operatorWork + lookupStored(share) + comparison(compared);
        if (operator instanceof Plan.Aggregate) {
            delta += unprunedShare(scattered * stored) * matchAllRows();
        }
        return new Effect(changed, delta, flow.queryWork() + operatorWork);
    }

    private double changedKeys(double keys)
    {
        double atRandom = Flows.shareHit(flow.changed(), keys) * max(keys, 1);
        return min(atRandom, flows.changedValues(input, namesOf(Operators.keysOf(operator))).orElse(atRandom));
    }

    private double lookupStored(double share)
    {
        return stored * Work.scan(columns) * min(1, Work.KEY_SCAN_SHARE + share);
    }

    private double comparison(double rows)
    {
        return rows * (Work.scan(columns) + 2 * Work.net(columns));
    }
}
