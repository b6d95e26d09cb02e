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
package io.trino.plugin.openivm.system;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Strategy;
import io.openivm.state.record.Frontier;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.history.RefreshHistory;
import io.trino.plugin.openivm.history.RefreshRecord;
import io.trino.plugin.openivm.live.DryRuns;
import io.trino.plugin.openivm.scheduler.Scheduler;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.source.ViewLag;
import io.trino.plugin.openivm.system.VisibleViews.VisibleView;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.MaterializedViewFreshness.Freshness;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.util.PropertyUtil;

import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.SnapshotSummary.TOTAL_FILE_SIZE_PROP;

/**
 * {@code system.views}. A view that is broken has NULL for what cannot be found out, so that it does not hide the others.
 */
public class ViewsTable
        extends ListedTable<ViewsTable.Row>
{
    private static final Logger log = Logger.get(ViewsTable.class);

    private final VisibleViews views;
    private final DryRuns dryRuns;
    private final FreshnessChecker freshness;
    private final RefreshHistory history;

    @Inject
    public ViewsTable(
            VisibleViews views,
            DryRuns dryRuns,
            FreshnessChecker freshness,
            RefreshHistory history,
            Scheduler scheduler,
            Clock clock,
            TypeManager types)
    {
        super(new SchemaTableName("system", "views"), ImmutableList.of(
                Column.text(VisibleViews.SCHEMA_NAME, row -> row.visible().schemaName()),
                Column.text(VisibleViews.VIEW_NAME, row -> row.visible().viewName()),
                Column.text("owner", row -> row.view().owner()),
                Column.text("definition", row -> row.view().definition().sql()),
                Column.optionalText("strategy", row -> row.classification().get().strategy().map(strategy -> strategy.name().toLowerCase(ENGLISH))),
                Column.optionalText("reason", row -> row.classification().get().reason()),
                Column.flag("is_fresh", row -> row.freshness().get().map(found -> found.getFreshness() == Freshness.FRESH)),
                Column.interval("lag", types, row -> row.lag(clock)),
                Column.time("last_refresh", row -> row.view().frontier().map(Frontier::refreshedAt)),
                Column.time("next_refresh", row -> scheduler.nextRefresh(row.view().name())),
                Column.optionalText("last_error", row -> row.failures().get().stream().findFirst().map(failure -> failure.messageFor(row.visible().isOwner()))),
                Column.number("state_bytes", row -> attempt(row.visible(), () -> stateBytes(row.visible()))),
                Column.text("refresh_mode", row -> row.view().options().refreshMode().name().toLowerCase(ENGLISH)),
                Column.interval("target_lag", types, row -> row.view().options().targetLag()),
                Column.flag("is_behind", row -> row.view().options().maxLag().map(limit -> row.lag(clock).map(lag -> lag.compareTo(limit) > 0).orElse(true))),
                Column.flag("is_paused", row -> Optional.of(row.view().options().paused() || scheduler.isPaused())),
                Column.number("consecutive_failures", row -> Optional.of((long) row.failures().get().size())),
                Column.optionalText("session_schema", row -> row.view().definition().schema()),
                Column.text("time_zone", row -> row.view().definition().timeZone()),
                Column.optionalText("session_catalog", row -> row.view().definition().catalog()),
                Column.optionalText("refresh_schedule", row -> row.view().options().refreshSchedule()),
                Column.interval("max_lag", types, row -> row.view().options().maxLag()),
                Column.optionalText("blocked_by", row -> row.blockers().of(row.view().name()).map(SchemaTableName::toString))));
        this.views = requireNonNull(views, "views is null");
        this.dryRuns = requireNonNull(dryRuns, "dryRuns is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
        this.history = requireNonNull(history, "history is null");
    }

    @Override
    Stream<Row> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        Map<ViewCatalog, Blockers> blockers = new HashMap<>();
        return views.list(session, accessControl, constraint).map(visible -> new Row(
                visible,
                blockers.computeIfAbsent(visible.catalog(), catalog -> new Blockers(catalog, accessControl, history, freshness)),
                Suppliers.memoize(() -> classify(visible)),
                Suppliers.memoize(() -> attempt(visible, () -> freshness.check(visible.view()))),
                Suppliers.memoize(() -> attempt(visible, () -> history.latestFailures(visible.catalog(), visible.view())).orElse(ImmutableList.of()))));
    }

    private Classification classify(VisibleView visible)
    {
        try {
            MaintenancePlan plan = dryRuns.compile(visible.catalog(), visible.view()).plan();
            return new Classification(Optional.of(plan.strategy()), plan.reason());
        }
        catch (RuntimeException e) {
            return new Classification(Optional.empty(), Optional.of(Failures.explain("The query cannot be compiled", e).getMessage()));
        }
    }

    private static long stateBytes(VisibleView visible)
    {
        return visible.view().frontier().stream()
                .flatMap(frontier -> frontier.states().values().stream())
                .flatMap(position -> visible.catalog().stateTable(visible.view().name(), position).map(table -> table.snapshot(position.branch())).stream())
                .mapToLong(snapshot -> PropertyUtil.propertyAsLong(snapshot.summary(), TOTAL_FILE_SIZE_PROP, 0))
                .sum();
    }

    private static <T> Optional<T> attempt(VisibleView visible, Supplier<T> value)
    {
        try {
            return Optional.of(value.get());
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot describe materialized view %s", visible.view().name());
            return Optional.empty();
        }
    }

    record Classification(Optional<Strategy> strategy, Optional<String> reason) {}

    record Row(
            VisibleView visible,
            Blockers blockers,
            Supplier<Classification> classification,
            Supplier<Optional<MaterializedViewFreshness>> freshness,
            Supplier<List<RefreshRecord.Failure>> failures)
    {
        MaterializedView view()
        {
            return visible.view();
        }

        Optional<Duration> lag(Clock clock)
        {
            return freshness.get().flatMap(found -> ViewLag.of(found, clock.instant()));
        }
    }
}
