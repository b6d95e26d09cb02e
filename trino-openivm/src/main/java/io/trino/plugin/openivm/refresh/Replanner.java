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

import com.google.common.cache.Cache;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.rules.spi.ChoicePolicy;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.StateChoice;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.state.commit.LostRaceException;
import io.openivm.state.record.Frontier;
import io.trino.cache.EvictableCacheBuilder;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.plan.Dependencies;
import io.trino.plugin.openivm.plan.PlanCache;
import io.trino.plugin.openivm.plan.StoredPlans;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.AppliedFreeze;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewOptions;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static java.util.Objects.requireNonNull;

/**
 * Gives a view better stages when statistics have drifted far from those that it was planned by, or an earlier release planned it.
 * They are built from the snapshots that the view has consumed, so its rows stay the same, and one commit switches over.
 */
public class Replanner
{
    private static final Logger log = Logger.get(Replanner.class);
    private static final int MAX_FAILURES = 10_000;
    private static final Duration FAILURE_DELAY = Duration.ofDays(1);

    private final Inspector inspector;
    private final PlanCache plans;
    private final RefreshPlanner planner;
    private final RefreshAttempts attempts;
    private final Grants grants;
    private final ViewLocks locks;
    // By the view's uuid. An attempt may cost as much as a full refresh
    private final Cache<String, Boolean> failures = EvictableCacheBuilder.newBuilder().maximumSize(MAX_FAILURES).expireAfterWrite(FAILURE_DELAY).build();

    @Inject
    public Replanner(Inspector inspector, PlanCache plans, RefreshPlanner planner, RefreshAttempts attempts, Grants grants, ViewLocks locks)
    {
        this.inspector = requireNonNull(inspector, "inspector is null");
        this.plans = requireNonNull(plans, "plans is null");
        this.planner = requireNonNull(planner, "planner is null");
        this.attempts = requireNonNull(attempts, "attempts is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.locks = requireNonNull(locks, "locks is null");
    }

    /**
     * A failure is only logged, since the view goes on with the stages that it has.
     *
     * @param catalog as the view's owner
     */
    public void reconsider(ViewCatalog catalog, MaterializedView view, Cancellation cancellation)
    {
        if (view.frontier().filter(frontier -> mayGain(view.options(), frontier)).isEmpty() || failures.getIfPresent(view.stored().uuid()) != null) {
            return;
        }
        try (Grant grant = grants.open(view.name(), view.definition(), cancellation)) {
            CompiledView query = plans.get(catalog, grant, view.definition());
            StoredPlan stored = StoredPlans.of(view.frontier().orElseThrow(), query::plan);
            CompiledView better = plans.replan(catalog, query, stored, new ChoicePolicy(view.options().choicePolicy().forced(), true));
            if (!taken(better.plan().stored()).equals(taken(stored))) {
                locks.runLocked(view.name(), cancellation, () -> switchOver(catalog, view, grant, stored, better));
            }
        }
        catch (RuntimeException e) {
            cancellation.throwIfCancelled();
            if (!(e instanceof LostRaceException)) {
                uncheckedCacheGet(failures, view.stored().uuid(), () -> true);
                log.warn(e, "Cannot plan materialized view %s again", view.name());
            }
        }
    }

    private void switchOver(ViewCatalog catalog, MaterializedView view, Grant grant, StoredPlan stored, CompiledView better)
    {
        SourceSnapshots snapshots = new SourceSnapshots();
        Inspection present = inspector.inspect(catalog, view, snapshots, grant.context().cancellation());
        if (present.obstacle().isPresent()) {
            return;
        }
        Frontier frontier = view.frontier().orElseThrow();
        Map<Input.Source, TableChange> consumed = Maps.transformValues(present.sources(), source -> TableChange.none(source.table(), source.previous()));
        Inspection unchanged = new Inspection(view, Optional.empty(), consumed, frontier.clock());
        RefreshPlan plan = planner.resume(catalog, unchanged, stored, better, RefreshMode.AUTO, snapshots, Optional.empty());
        attempts.run(catalog, grant, plan, present.staleSince(), new Progress());
        log.info("Planned materialized view %s again: %s", view.name(), Lists.transform(better.plan().choices(), StateChoice::describe));
    }

    // Frozen rows and external tables are not those of any snapshot, so they cannot be computed again
    private static boolean mayGain(ViewOptions options, Frontier frontier)
    {
        return !options.paused()
                && options.refreshMode() != RefreshMode.FULL
                && options.frozenWhere().isEmpty()
                && AppliedFreeze.of(frontier).isEmpty()
                && !Dependencies.of(frontier).alwaysRuns()
                && StoredPlans.mayHaveChoices(frontier);
    }

    private static Set<String> taken(StoredPlan plan)
    {
        return plan.choices().orElse(ImmutableList.of()).stream()
                .filter(StateChoice::isTaken)
                .map(choice -> choice.option().code() + " " + choice.site())
                .collect(toImmutableSet());
    }
}
