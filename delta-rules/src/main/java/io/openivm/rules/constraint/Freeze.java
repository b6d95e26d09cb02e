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
package io.openivm.rules.constraint;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.constraint.Regions.Region;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.unionAll;
import static java.util.Objects.requireNonNull;

/**
 * A pass over the stages of a plan, for one refresh of a view with frozen rows. With {@code p} the predicate at that time:
 * <pre>
 * V' = σ[p](V) + σ[not p](Q')
 * </pre>
 * It changes what the stages write and not their tables, so the predicate can change between any two refreshes.
 */
public final class Freeze
{
    private final MaintenancePlan plan;
    private final Optional<RowPredicate> frozen;
    private final FrozenRows origin;
    private final Supplier<Regions> regions;
    private final List<Stage> stages;
    private final boolean thaws;

    /**
     * @param frozen the rows to leave as they are, with the time of this refresh in place of the clock
     * @param thawing the rows that the last refresh left so, unless all of those are sure to be frozen still
     */
    public Freeze(MaintenancePlan plan, Optional<RowPredicate> frozen, Optional<RowPredicate> thawing, FrozenRows origin)
    {
        this.plan = requireNonNull(plan, "plan is null");
        this.frozen = requireNonNull(frozen, "frozen is null");
        this.origin = requireNonNull(origin, "origin is null");
        this.regions = Suppliers.memoize(() -> new Regions(plan));
        this.thaws = thawing.isPresent();

        Map<String, Region> now = frozen.map(predicate -> regions.get().of(predicate)).orElse(ImmutableMap.of());
        Map<String, Region> before = thawing.map(predicate -> regions.get().of(predicate)).orElse(ImmutableMap.of());
        // With whole state, the first refresh of a view is that of any other
        boolean addsFrozenRows = !(origin instanceof FrozenRows.Computed) || now.size() > 1;
        this.stages = plan.stages().stream()
                .map(stage -> {
                    Optional<Region> region = Optional.ofNullable(now.get(stage.name())).filter(_ -> addsFrozenRows);
                    Optional<Region> earlier = Optional.ofNullable(before.get(stage.name()));
                    return region.isEmpty() && earlier.isEmpty() ? stage : new FrozenStage(stage, regions.get(), region, earlier, this::frozenRows);
                })
                .collect(toImmutableList());
    }

    /**
     * The state tables that need hold nothing for the rows that match.
     */
    public static Set<String> partialStages(MaintenancePlan plan, RowPredicate predicate)
    {
        return Sets.difference(new Regions(plan).of(predicate).keySet(), ImmutableSet.of(MaintenancePlan.VIEW_STAGE)).immutableCopy();
    }

    /**
     * In place of the plan's own.
     */
    public List<Stage> stages()
    {
        return stages;
    }

    /**
     * Whether a row that was frozen may follow the query again.
     */
    public boolean thaws()
    {
        return thaws;
    }

    /**
     * The rows that the view has already and keeps.
     */
    public Optional<RowPredicate> keptRows()
    {
        return frozen.filter(_ -> origin instanceof FrozenRows.Stored);
    }

    /**
     * Whether these columns of a row tell if it is frozen.
     */
    public boolean readsOnly(List<Field> fields)
    {
        return frozen.stream().allMatch(predicate -> {
            Map<String, Column> columns = regions.get().viewColumns();
            return namesOf(Lists.transform(fields, field -> columns.get(field.name()))).containsAll(Expressions.references(predicate.over(columns)));
        });
    }

    /**
     * The view's rows after the refresh, using no state.
     */
    public Query recompute(Inputs inputs)
    {
        return withFrozenRows(plan.recompute(inputs), inputs);
    }

    /**
     * @param rows with the view's columns, in place of its query's
     */
    public Query withFrozenRows(Query rows, Inputs inputs)
    {
        if (frozen.isEmpty() || origin instanceof FrozenRows.Computed) {
            return rows;
        }
        Map<String, Column> columns = regions.get().viewColumns();
        Subqueries subqueries = new Subqueries(inputs);
        Expression isLive = regions.get().notTrue(new Input.State(MaintenancePlan.VIEW_STAGE), frozen.orElseThrow().over(columns));
        Plan both = unionAll(ImmutableList.of(new Plan.Filter(subqueries.read(rows, columns), isLive), frozenRows(subqueries, inputs)));
        return subqueries.print(both, ImmutableList.copyOf(columns.keySet()));
    }

    private Plan frozenRows(Subqueries subqueries, Inputs inputs)
    {
        Map<String, Column> columns = regions.get().viewColumns();
        Plan rows = switch (origin) {
            case FrozenRows.Computed _ -> subqueries.read(plan.recompute(inputs), columns);
            case FrozenRows.Stored(Set<String> retyped) -> FrozenRows.read(new Input.State(MaintenancePlan.VIEW_STAGE), columns, retyped);
            case FrozenRows.Backfilled backfilled -> backfilled.rows(columns);
        };
        return new Plan.Filter(rows, frozen.orElseThrow().over(columns));
    }
}
