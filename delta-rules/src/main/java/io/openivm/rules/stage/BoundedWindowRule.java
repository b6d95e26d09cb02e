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
import com.google.common.collect.Lists;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.KeyRange;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FrameBound;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.ascending;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.sortItems;
import static io.openivm.rules.tree.Sql.windowOf;

/**
 * {@link RecomputeRule} for bounded frames, {@code lag} and {@code lead}, narrowed within each partition. Only the rows that can
 * see a changed row are recomputed, from the rows that those can see. Both are ranges of the sort key around the changed rows.
 * Ties are ordered by the rows' identity, so that rows computed at different times agree on one order.
 */
final class BoundedWindowRule
        implements StageRule
{
    // Narrowing takes more lookups, which partitions of about this many rows beyond the frame do not repay
    private static final long SMALL_PARTITION_ROWS = 16;
    private static final long SMALL_FRAME_ROWS = 8;
    // Nor does a smaller stage repay planning the scans that prune by the sort key
    private static final long LARGE_STAGE_ROWS = 100_000;
    private static final long MAX_RANGE_PRUNED_SCANS = 2;
    // Finding a range and then its rows goes over it about this many times
    private static final long SCANS_OF_A_RANGE = 5;
    // Up to here each function names all columns to order its ties, which is how stored stages are known
    private static final long MAX_REPEATED_COLUMNS = 20_000;

    private final Plan.Window window;
    private final Reach reach;
    private final Column key;

    BoundedWindowRule(Plan.Window window, Reach reach)
    {
        this.window = reach.unit() == WindowFrame.Type.ROWS ? withoutTies(window) : window;
        this.reach = reach;
        this.key = reach.key(window);
    }

    @Override
    public String name()
    {
        return "recompute rows within reach";
    }

    @Override
    public Plan definition()
    {
        return window;
    }

    @Override
    public List<Column> retained()
    {
        return Stream.concat(window.partition().stream(), Stream.of(key)).distinct().collect(toImmutableList());
    }

    @Override
    public List<Column> keys(Layout layout)
    {
        return window.partition();
    }

    @Override
    public Optional<Plan> writes(Derivation derivation, Layout layout)
    {
        Optional<Double> partitionRows = derivation.estimates().rowsPerKey(window.input(), window.partition());
        Plan stored = layout.stored(retained());
        boolean isLarge = derivation.estimates().rows(stored) >= LARGE_STAGE_ROWS;
        boolean hasSmallPartitions = partitionRows.filter(rows -> rows <= SMALL_PARTITION_ROWS + reach.typicalRows()).isPresent();
        // Planning the delta of a join twice takes longer than going over the partitions of a small stage
        if (!window.partition().isEmpty() && (hasSmallPartitions || (!isLarge && PlanSize.of(window.input()).scans() > 1))) {
            return wholePartitions(derivation, layout);
        }
        boolean prunesByRange = isLarge
                && (partitionRows.isPresent() || reach.typicalRows() > SMALL_FRAME_ROWS)
                && PlanSize.of(window.input()).scans() <= MAX_RANGE_PRUNED_SCANS
                && KeyRange.prunes(stored, key);
        // The stage has only the rows that passed the input's filters
        double storedShare = Math.min(1, (double) derivation.estimates().rows(stored) / Math.max(1, derivation.estimates().rows(window.input())));
        boolean spansFewFrames = partitionRows.filter(rows -> rows * storedShare <= SMALL_PARTITION_ROWS + SCANS_OF_A_RANGE * reach.typicalRows()).isPresent();
        Optional<OwnRows> ownRows = OwnRows.of(window, layout);
        if (ownRows.isPresent() && reach.looksOnlyBack() && WindowHistory.comparesAsItSorts(key.type()) && (spansFewFrames || !prunesByRange)) {
            WindowHistory.Continuation continuation = (rows, isKept, _) -> withFramesOnlyIf(not(isKept), rows);
            WindowHistory history = new WindowHistory(ImmutableList.of(reach.order()), Plan.TopN.Ranking.RANK, Math.max(1, reach.typicalRows()), continuation);
            return ownRows.orElseThrow().writes(derivation, Optional.of(history));
        }
        if (!window.partition().isEmpty() && spansFewFrames && reach.typicalRows() <= SMALL_FRAME_ROWS) {
            return wholePartitions(derivation, layout);
        }
        return derivation.delta(window.input()).map(delta -> {
            WindowBounds bounds = new WindowBounds(window, reach, delta, stored, derivation.lookups(), prunesByRange);
            return RowDiff.between(recomputed(bounds), replaced(bounds, layout), layout);
        });
    }

    private Optional<Plan> wholePartitions(Derivation derivation, Layout layout)
    {
        return new RecomputeRule(window, window.partition(), window.partition()).writes(derivation, layout);
    }

    private Plan recomputed(WindowBounds search)
    {
        WindowBounds.Bounds bounds = search.find(true);
        Plan input = new Plan.Filter(search.join(window.input(), CURRENT, bounds.partitions(), bounds.read()), contains(bounds.read()));
        Assignment written = Assignment.of("written", SqlType.BOOLEAN, contains(bounds.written()));
        Expression isWritten = written.column().ref();
        Plan rows = new Plan.Project(input, append(identities(window.input().outputs()), written));
        return new Plan.Filter(withFramesOnlyIf(isWritten, new Plan.Window(rows, window.partition(), window.functions())), isWritten);
    }

    private Plan replaced(WindowBounds search, Layout layout)
    {
        WindowBounds.Bounds bounds = search.find(false);
        return new Plan.Filter(search.join(layout.stored(layout.columns()), PREVIOUS, bounds.partitions(), bounds.written()), contains(bounds.written()));
    }

    // The engine goes over the whole frame for each row, and most rows are read only to be in the frames of others
    private Plan withFramesOnlyIf(Expression isNeeded, Plan.Window rows)
    {
        List<Expression> functions = Lists.transform(rows.expressions(), function -> withFrameOnlyIf(isNeeded, (FunctionCall) function));
        return new Plan.Window(rows.input(), rows.partition(), assign(columnsOf(rows.functions()), functions));
    }

    private FunctionCall withFrameOnlyIf(Expression isNeeded, FunctionCall call)
    {
        WindowSpecification window = windowOf(call);
        boolean isLong = reach.unit() == WindowFrame.Type.ROWS && reach.typicalRows() > SMALL_FRAME_ROWS;
        if (!isLong || window.getFrame().filter(BoundedWindowRule::hasOwnRow).isEmpty()) {
            return call;
        }
        BiFunction<FrameBound, FrameBound.Type, FrameBound> shrunk = (bound, outwards) -> bound.getType() == outwards
                ? new FrameBound(NOWHERE, outwards, ifElse(isNeeded, bound.getValue().orElseThrow(), number(0)))
                : bound;
        return over(call, window.getPartitionBy(), sortItems(window.getOrderBy()), window.getFrame().map(frame -> new WindowFrame(
                NOWHERE,
                frame.getType(),
                shrunk.apply(frame.getStart(), FrameBound.Type.PRECEDING),
                frame.getEnd().map(end -> shrunk.apply(end, FrameBound.Type.FOLLOWING)),
                frame.getMeasures(),
                frame.getAfterMatchSkipTo(),
                frame.getPatternSearchMode(),
                frame.getPattern(),
                frame.getSubsets(),
                frame.getVariableDefinitions())));
    }

    // Any other frame would shrink to one that ends before it starts, after which Trino miscounts the next
    private static boolean hasOwnRow(WindowFrame frame)
    {
        return frame.getStart().getType() != FrameBound.Type.FOLLOWING && frame.getEnd().filter(end -> end.getType() == FrameBound.Type.PRECEDING).isEmpty();
    }

    private Expression contains(WindowBounds.Range range)
    {
        return ifElse(
                isNull(key.ref()),
                isNull(reach.nullsAreLowest() ? range.low() : range.high()),
                and(coalesce(atMost(range.low(), key.ref()), TRUE), coalesce(atMost(key.ref(), range.high()), TRUE)));
    }

    private static Plan.Window withoutTies(Plan.Window window)
    {
        Assignment identity = Assignment.of("identity", SqlType.VARBINARY, identityOf(refs(window.input().outputs())));
        boolean isRepeated = (long) window.functions().size() * window.input().outputs().size() <= MAX_REPEATED_COLUMNS;
        SortItem last = ascending(isRepeated ? identity.expression() : identity.column().ref());
        List<Expression> functions = Lists.transform(window.expressions(), function -> {
            FunctionCall call = (FunctionCall) function;
            WindowSpecification specification = windowOf(call);
            return over(call, specification.getPartitionBy(), append(specification.getOrderBy().orElseThrow().getSortItems(), last), specification.getFrame());
        });
        Plan input = isRepeated ? window.input() : extend(window.input(), identity);
        return new Plan.Window(input, window.partition(), assign(columnsOf(window.functions()), functions));
    }
}
