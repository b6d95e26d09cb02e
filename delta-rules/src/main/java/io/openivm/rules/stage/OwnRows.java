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
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.openivm.rules.derive.Delta;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.derive.RowIdentity;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FrameBound;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.assignEach;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.expressionsOf;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.repeat;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.negate;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.notEqual;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.or;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.sortItems;
import static io.openivm.rules.tree.Sql.windowOf;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

/**
 * A window stores a row for each row of its input. Where those rows hold all that the functions read, the input is not read again:
 * <pre>
 * R' ⋉ K = stored ⋉ K + ΔR
 * </pre>
 * Each stored row goes through the window with its old results, and is replaced if the new ones differ.
 */
final class OwnRows
{
    private static final WindowFrame WHOLE_PARTITION = frame(WindowFrame.Type.ROWS, FrameBound.Type.UNBOUNDED_PRECEDING, FrameBound.Type.UNBOUNDED_FOLLOWING);

    private final Plan.Window window;
    private final Layout layout;
    // The stored values that follow from a row of the input alone, and those that depend on the functions
    private final List<Assignment> carried;
    private final List<Assignment> computed;
    private final Map<Column, Column> earlier;
    private final Column weight = Delta.newWeight();
    private final Column isKept = Column.create("kept", SqlType.BOOLEAN);
    private final Column isRemoved = Column.create("removed", SqlType.BOOLEAN);
    private final Column changeNumber = Column.create("change", SqlType.BIGINT);

    private OwnRows(Plan.Window window, Layout layout)
    {
        this.window = requireNonNull(window, "window is null");
        this.layout = requireNonNull(layout, "layout is null");
        Set<String> results = namesOf(columnsOf(window.functions()));
        Map<Boolean, List<Assignment>> values = layout.values().stream()
                .collect(partitioningBy(value -> Collections.disjoint(Expressions.references(value.expression()), results)));
        this.carried = values.get(true);
        this.computed = values.get(false);
        this.earlier = Maps.toMap(columnsOf(computed), Column::copy);
    }

    /**
     * Empty if the stage does not store some column that its results depend on.
     */
    static Optional<OwnRows> of(Plan.Window window, Layout layout)
    {
        OwnRows rows = new OwnRows(window, layout);
        Set<String> read = Expressions.references(concat(window.expressions(), expressionsOf(rows.computed)));
        Set<String> needed = Sets.intersection(read, namesOf(window.input().outputs()));
        return Optional.of(rows).filter(_ -> namesOf(layout.columns()).containsAll(needed));
    }

    /**
     * @param history present if the rows before a partition's first change keep their results
     */
    Optional<Plan> writes(Derivation derivation, Optional<WindowHistory> history)
    {
        return derivation.delta(new Plan.Project(window.input(), carried)).map(delta -> {
            Plan rows = withStoredRows(delta.cancelled().detached(), derivation.lookups(), history);
            if (history.isPresent()) {
                rows = lastOfKeptRows(rows, history.orElseThrow());
            }
            rows = delta.appendOnly() ? extend(rows, new Assignment(isRemoved, FALSE)) : withRemovalsMarked(rows);
            return differing(evaluated(repeat(rows, weight.ref(), rows.outputs()), delta.appendOnly(), history));
        });
    }

    // One join gives both, so the delta is evaluated once: each changed row passes unmatched, and a copy of a partition's first finds its rows
    private Plan withStoredRows(Delta delta, Lookups lookups, Optional<WindowHistory> history)
    {
        List<Column> columns = columnsOf(carried);
        Function<Column, Column> changed = column -> delta.columns().get(columns.indexOf(column));
        List<Column> keys = Lists.transform(window.partition(), changed::apply);
        List<Assignment> asChanged = assign(columns, refs(delta.columns()));

        List<SortItem> order = history.stream().map(past -> past.firstKey(key -> Expressions.substitute(key, asChanged))).toList();
        Assignment number = new Assignment(changeNumber, over(call("row_number"), refs(keys), order, Optional.empty()));
        Column finds = Column.create("finds", SqlType.BOOLEAN);
        Plan twice = RowIdentity.twice(new Plan.Window(delta.plan(), keys, ImmutableList.of(number)), finds);
        Plan changes = new Plan.Filter(twice, or(not(finds.ref()), equal(changeNumber.ref(), number(1))));

        Plan joined = lookups.inGroups(layout.stored(layout.columns()), PREVIOUS, window.partition(), changes, keys, finds.ref()).outerJoin(changes);
        Expression isBefore = history.map(past -> past.isBefore(key -> Expressions.substitute(key, asChanged))).orElse(FALSE);
        return new Plan.Project(new Plan.Filter(joined, or(not(finds.ref()), isStored())), ImmutableList.<Assignment>builder()
                .addAll(assignEach(columns, column -> ifElse(finds.ref(), column.ref(), changed.apply(column).ref())))
                .addAll(assign(ImmutableList.copyOf(earlier.values()), refs(columnsOf(computed))))
                .add(Assignment.identity(layout.storedRow()))
                .add(new Assignment(weight, ifElse(finds.ref(), bigint(1), delta.weight().ref())))
                .add(new Assignment(isKept, history.isEmpty() ? FALSE : and(finds.ref(), isBefore)))
                .add(new Assignment(changeNumber, onlyIf(not(finds.ref()), changeNumber.ref())))
                .build());
    }

    private Plan lastOfKeptRows(Plan rows, WindowHistory history)
    {
        Assignment alone = Assignment.of("alone", SqlType.BIGINT, onlyIf(not(isKept.ref()), layout.storedRow().ref()));
        List<Column> apart = ImmutableList.of(alone.column(), changeNumber);
        return select(history.withoutOldRows(extend(rows, alone), window.partition(), isKept.ref(), apart), rows.outputs());
    }

    // The delta has each row once. It sorts before the stored rows that are identical to it, and removes the first of them
    private Plan withRemovalsMarked(Plan rows)
    {
        Assignment identity = Assignment.of("identity", SqlType.VARBINARY, identityOf(refs(columnsOf(carried))));
        List<Expression> partition = ImmutableList.of(identity.column().ref());
        Expression storedRow = layout.storedRow().ref();
        List<SortItem> order = ImmutableList.of(new SortItem(NOWHERE, storedRow, SortItem.Ordering.ASCENDING, SortItem.NullOrdering.FIRST));
        Assignment least = Assignment.of("least", SqlType.BIGINT, over(call("first_value", weight.ref()), partition, order, Optional.empty()));
        Assignment nth = Assignment.of("nth", SqlType.BIGINT, over(call("row_number"), partition, order, Optional.empty()));
        Assignment found = Assignment.of("found", SqlType.BIGINT, over(call("count", storedRow), partition, order, Optional.of(WHOLE_PARTITION)));
        Plan counted = new Plan.Window(extend(rows, identity), ImmutableList.of(identity.column()), ImmutableList.of(least, nth, found));

        Expression removals = negate(least.column().ref());
        Plan checked = new Plan.Filter(counted, ifElse(less(found.column().ref(), removals), BagRule.missingRow(), TRUE));
        Assignment removed = new Assignment(isRemoved, and(isStored(), atMost(minus(nth.column().ref(), number(1)), removals)));
        return new Plan.Project(checked, append(identities(rows.outputs()), removed));
    }

    // A removed row is a partition of its own
    private Plan evaluated(Plan rows, boolean appendOnly, Optional<WindowHistory> history)
    {
        Assignment apart = Assignment.of("apart", SqlType.BIGINT, onlyIf(isRemoved.ref(), layout.storedRow().ref()));
        List<Column> partition = appendOnly ? window.partition() : append(window.partition(), apart.column());
        Plan.Window moved = repartitioned(window, appendOnly ? rows : extend(rows, apart), partition);
        return history.map(past -> past.continuation().of(moved, isKept.ref(), column -> earlier.get(column).ref())).orElse(moved);
    }

    private Plan differing(Plan rows)
    {
        Expression isWritten = and(not(isKept.ref()), not(isRemoved.ref()));
        List<Assignment> results = Lists.transform(computed, value -> new Assignment(value.column(), onlyIf(isWritten, value.expression())));
        List<Column> passed = ImmutableList.<Column>builder()
                .addAll(columnsOf(carried))
                .addAll(earlier.values())
                .add(layout.storedRow(), isKept, isRemoved)
                .build();
        Expression hasOtherResults = notEqual(identityOf(refs(columnsOf(computed))), identityOf(refs(ImmutableList.copyOf(earlier.values()))));
        Plan changed = new Plan.Filter(
                new Plan.Project(rows, concat(identities(passed), results)),
                ifElse(isKept.ref(), FALSE, or(not(isStored()), isRemoved.ref(), hasOtherResults)));
        Assignment copies = new Assignment(layout.copies(), ifElse(isRemoved.ref(), bigint(0), bigint(1)));
        return new Plan.Project(changed, concat(identities(layout.columns()), ImmutableList.of(copies, Assignment.identity(layout.storedRow()))));
    }

    private Expression isStored()
    {
        return isNotNull(layout.storedRow().ref());
    }

    /**
     * The same functions over other rows and another partitioning.
     */
    static Plan.Window repartitioned(Plan.Window window, Plan rows, List<Column> partition)
    {
        List<Expression> functions = Lists.transform(window.expressions(), function -> {
            WindowSpecification specification = windowOf((FunctionCall) function);
            return over((FunctionCall) function, refs(partition), sortItems(specification.getOrderBy()), specification.getFrame());
        });
        return new Plan.Window(rows, partition, assign(columnsOf(window.functions()), functions));
    }

    private static WindowFrame frame(WindowFrame.Type unit, FrameBound.Type start, FrameBound.Type end)
    {
        return new WindowFrame(
                NOWHERE,
                unit,
                new FrameBound(NOWHERE, start),
                Optional.of(new FrameBound(NOWHERE, end)),
                ImmutableList.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                ImmutableList.of(),
                ImmutableList.of());
    }
}
