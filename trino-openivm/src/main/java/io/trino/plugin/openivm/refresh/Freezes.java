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
package io.trino.plugin.openivm.refresh;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.constraint.Freeze;
import io.openivm.rules.constraint.FrozenRows;
import io.openivm.rules.constraint.Thawing;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.Inheritance;
import io.openivm.state.record.RecordedSnapshot;
import io.openivm.state.record.StoredColumn;
import io.openivm.state.record.StoredView;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.AppliedFreeze;
import io.trino.plugin.openivm.view.FrozenTables;
import io.trino.plugin.openivm.view.MaterializedView;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Works out which rows of a view a refresh leaves as they are, and where it finds them.
 */
public final class Freezes
{
    private Freezes() {}

    /**
     * @param thaw the frozen rows that are to be replaced all the same
     * @param goesOn whether the view's table is updated, and not written anew
     */
    static Freeze plan(String catalogName, MaterializedView view, CompiledView compiled, Instant clock, Optional<RowPredicate> thaw, boolean goesOn)
    {
        Optional<RowPredicate> frozen = declared(view, clock).map(all -> thaw.map(rows -> all.except(rows.at(clock.atZone(view.timeZone())))).orElse(all));
        Optional<RowPredicate> thawing = view.frontier().filter(_ -> goesOn).flatMap(frontier -> AppliedFreeze.of(frontier).flatMap(applied -> {
            boolean onlyGrows = !AppliedFreeze.isOutdated(view) && thaw.isEmpty() && applied.clockUse() == ClockUse.NONE && !clock.isBefore(frontier.clock());
            return applied(view).filter(before -> !onlyGrows && !frozen.equals(Optional.of(before)));
        }));
        return new Freeze(compiled.plan(), frozen, thawing, origin(catalogName, view, compiled));
    }

    /**
     * As it was at the last refresh.
     */
    public static Freeze ofLastRefresh(MaterializedView view, MaintenancePlan plan)
    {
        return new Freeze(plan, applied(view), Optional.empty(), new FrozenRows.Stored(ImmutableSet.of()));
    }

    /**
     * What the frontier of a refresh at this time records.
     */
    static Optional<AppliedFreeze> toRecord(MaterializedView view, MaintenancePlan plan, Instant clock)
    {
        return view.options().frozenWhere().map(text -> new AppliedFreeze(
                text,
                Thawing.clockUse(RowPredicate.parse(text), view.timeZone()),
                Freeze.partialStages(plan, declared(view, clock).orElseThrow())));
    }

    /**
     * Whether the plan takes for whole a state table that the last refresh left partial, as another release may.
     */
    static boolean needsMoreState(MaterializedView view, MaintenancePlan plan, Map<String, Carryover> carryovers)
    {
        Set<String> partial = view.frontier().flatMap(AppliedFreeze::of).map(AppliedFreeze::partialStages).orElse(ImmutableSet.of());
        return !partial.isEmpty() && !Freeze.partialStages(plan, applied(view).orElseThrow()).stream()
                .flatMap(stage -> carryovers.get(stage).origin().stream())
                .map(StoredStage::name)
                .collect(toImmutableSet())
                .containsAll(partial);
    }

    /**
     * What the stages start from when some cannot go on in their tables. A table that is not all of its operator's rows is of no use
     * to another stage, nor can one be made from what another has, so the stages that a freeze reaches start from nothing.
     */
    static Map<String, Carryover> afterBreak(
            MaterializedView view,
            MaintenancePlan plan,
            Instant clock,
            StoredPlan stored,
            Function<StoredPlan, Map<String, Carryover>> carryOver)
    {
        Optional<AppliedFreeze> last = view.lastFrontier().flatMap(AppliedFreeze::of);
        Optional<AppliedFreeze> next = toRecord(view, plan, clock);
        StoredPlan whole = new StoredPlan(stored.stages().stream().filter(stage -> !reaches(last, stage.name())).toList());
        Map<String, Carryover> possible = carryOver.apply(whole);
        return ImmutableMap.copyOf(Maps.transformEntries(possible, (stage, carryover) -> reaches(next, stage) ? new Carryover.None() : carryover));
    }

    private static boolean reaches(Optional<AppliedFreeze> freeze, String stage)
    {
        return freeze.filter(applied -> stage.equals(MaintenancePlan.VIEW_STAGE) || applied.partialStages().contains(stage)).isPresent();
    }

    /**
     * The rows that the last refresh left, if some of them may be frozen. What another writer did to them since does not count, while that can be told.
     */
    public static Optional<TableChange> storedRows(MaterializedView view)
    {
        StoredView stored = view.stored().proposal().map(StoredView.Proposal::committed).orElse(view.stored());
        return Optional.of(stored).filter(FrozenTables::keepsRows).map(Freezes::lastWritten);
    }

    public static TableChange lastWritten(StoredView view)
    {
        RecordedSnapshot written = view.record().snapshot();
        return view.frontier()
                .filter(_ -> view.intactSnapshot().isEmpty())
                .flatMap(frontier -> new Inheritance(frontier, Optional.of(written), StoredColumn.of(view.table().properties())).open(view.table()))
                .map(table -> TableChange.none(table, OptionalLong.of(written.id())))
                .orElseGet(() -> TableChange.none(view.table(), Snapshots.current(view.table())));
    }

    private static FrozenRows origin(String catalogName, MaterializedView view, CompiledView compiled)
    {
        Optional<FrozenRows> stored = storedRows(view).map(rows -> {
            Set<StoredColumn> before = ImmutableSet.copyOf(StoredColumn.of(rows.table().properties()));
            return new FrozenRows.Stored(compiled.viewColumns().stream()
                    .filter(column -> !before.contains(column))
                    .map(StoredColumn::name)
                    .collect(toImmutableSet()));
        });
        return stored
                .or(() -> FrozenTables.backfill(catalogName, view.name(), view.definition()).map(FrozenRows.Backfilled::new))
                .orElseGet(FrozenRows.Computed::new);
    }

    private static Optional<RowPredicate> declared(MaterializedView view, Instant clock)
    {
        return view.options().frozenWhere().map(text -> RowPredicate.parse(text).at(clock.atZone(view.timeZone())));
    }

    private static Optional<RowPredicate> applied(MaterializedView view)
    {
        return view.frontier().flatMap(frontier -> AppliedFreeze.of(frontier)
                .map(applied -> RowPredicate.parse(applied.predicate()).at(frontier.clock().atZone(view.timeZone()))));
    }
}
