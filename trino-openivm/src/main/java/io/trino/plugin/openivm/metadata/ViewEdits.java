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
package io.trino.plugin.openivm.metadata;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.spi.Strategy;
import io.openivm.state.commit.TableLayout;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.Inheritance;
import io.openivm.state.record.RecordedSnapshot;
import io.openivm.state.record.SourcePosition;
import io.openivm.state.record.StoredColumn;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.plan.Dependencies;
import io.trino.plugin.openivm.plan.OwnedRows;
import io.trino.plugin.openivm.plan.PlanCache;
import io.trino.plugin.openivm.plan.StoredPlans;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.storage.StageLayouts;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.SourceRetention;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;

import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.plugin.openivm.engine.IcebergProperties.PARTITIONING_PROPERTY;
import static io.trino.plugin.openivm.engine.IcebergProperties.SORTED_BY_PROPERTY;
import static java.util.Objects.requireNonNull;

/**
 * Changes a view that exists, and keeps as much of its rows and state as still holds.
 */
public class ViewEdits
{
    static final Set<String> LAYOUT_PROPERTIES = ImmutableSet.of(PARTITIONING_PROPERTY, SORTED_BY_PROPERTY);

    private static final Logger log = Logger.get(ViewEdits.class);

    private final Grants grants;
    private final PlanCache plans;
    private final StageLayouts layouts;
    private final SourceRetention retention;

    /**
     * What a statement would have the view be.
     *
     * @param tableProperties Iceberg's, as the engine gives them
     */
    record Edit(ViewDefinition definition, CompiledView compiled, Map<String, Object> tableProperties) {}

    @Inject
    public ViewEdits(Grants grants, PlanCache plans, StageLayouts layouts, SourceRetention retention)
    {
        this.grants = requireNonNull(grants, "grants is null");
        this.plans = requireNonNull(plans, "plans is null");
        this.layouts = requireNonNull(layouts, "layouts is null");
        this.retention = requireNonNull(retention, "retention is null");
    }

    /**
     * Commits the edit if the new query means what the old one did, so that the rows stay. Says whether it did.
     */
    boolean commitIfRowsStay(ViewCatalog catalog, MaterializedView view, Edit edit)
    {
        Optional<Frontier> frontier = usableFrontier(catalog, view, edit.definition()).filter(_ -> view.frontier().isPresent());
        if (frontier.isEmpty()) {
            return false;
        }
        StoredPlan stored = StoredPlans.of(frontier.get(), edit.compiled()::plan);
        CompiledView compiled = plans.replan(catalog, edit.compiled(), stored);
        Dependencies before = Dependencies.of(frontier.get());
        // The signature of a query that has no plan does not cover what it reads through
        boolean sameDependencies = compiled.plan().strategy() == Strategy.FULL
                ? before.equals(compiled.dependencies())
                : before.functions().equals(compiled.dependencies().functions());
        boolean sameMeaning = sameDependencies && stored.hasTablesOf(compiled.plan().stored());
        if (!sameMeaning || !StoredColumn.of(view.stored().table().properties()).equals(compiled.viewColumns())) {
            return false;
        }
        TableLayout layout = layout(compiled, edit.tableProperties());
        if (!layout.hasPropertiesOf(view.stored().table().operations().current())) {
            return false;
        }

        // The new query may name the same tables through another catalog
        List<SourcePosition> sources = frontier.get().sources().stream()
                .flatMap(position -> compiled.sources().keySet().stream()
                        .filter(source -> Inspector.sourceOf(position.withCatalog(source.name().catalog())).equals(source))
                        .map(source -> position.withCatalog(source.name().catalog())))
                .collect(toImmutableSet())
                .asList();
        if (sources.stream().map(Inspector::sourceOf).distinct().count() != sources.size()) {
            return false;
        }
        Frontier redefined = frontier.get().withSources(sources).withAnnotations(compiled.dependencies().toAnnotations());
        retention.update(view, ViewCommits.alter(view.stored(), edit.definition(), Optional.of(redefined), Optional.of(layout)));
        return true;
    }

    /**
     * The view with the new query and no rows, and with all that it can take over. Nothing is committed.
     */
    MaterializedView propose(ViewCatalog catalog, MaterializedView view, Edit edit)
    {
        StoredView stored = view.stored();
        Optional<Inheritance> inherited = usableFrontier(catalog, view, edit.definition()).map(frontier -> stored.record().inherited().orElseGet(() -> {
            Optional<RecordedSnapshot> rows = stored.intactSnapshot().stream().mapToObj(stored.table()::snapshot).map(RecordedSnapshot::of).findFirst();
            return new Inheritance(frontier, rows, StoredColumn.of(stored.table().properties()));
        }));
        return new MaterializedView(view.name(), stored.propose(edit.definition(), layout(edit.compiled(), edit.tableProperties())::replace, inherited));
    }

    /**
     * The layout that the view has after these changes to its partitioning and sort order. Empty if there are none.
     */
    Optional<TableLayout> evolvedLayout(ViewCatalog catalog, MaterializedView view, Map<String, Optional<Object>> changes)
    {
        if (Collections.disjoint(changes.keySet(), LAYOUT_PROPERTIES)) {
            return Optional.empty();
        }
        Map<String, Object> properties = new HashMap<>(view.tableProperties());
        Maps.filterKeys(changes, LAYOUT_PROPERTIES::contains).forEach((name, value) -> properties.put(name, value.orElse(ImmutableList.of())));

        List<StoredColumn> columns = StoredColumn.of(view.stored().table().properties());
        List<String> lookupFields = view.frontier().stream()
                .flatMap(frontier -> StoredPlans.of(frontier, () -> compile(catalog, view)).stages().stream())
                .filter(StoredStage::isView)
                .flatMap(stage -> stage.lookupFields().stream())
                .collect(toImmutableList());
        return Optional.of(layouts.layout(columns, lookupFields, properties));
    }

    TableLayout layout(CompiledView compiled, Map<String, Object> tableProperties)
    {
        return layouts.layout(compiled.viewColumns(), compiled.lookupFields(compiled.viewStage()), tableProperties);
    }

    // With its plan. Signatures say nothing of whose rights, time zone and functions the rows were computed with.
    private Optional<Frontier> usableFrontier(ViewCatalog catalog, MaterializedView view, ViewDefinition next)
    {
        ViewDefinition last = view.definition();
        return OwnedRows.frontier(view)
                .or(() -> view.stored().record().inherited().map(Inheritance::frontier))
                .filter(_ -> last.owner().equals(next.owner()) && last.path().equals(next.path()))
                .filter(_ -> view.timeZone().normalized().equals(ZoneId.of(next.timeZone()).normalized()))
                .filter(frontier -> last.catalog().equals(next.catalog()) || Dependencies.of(frontier).functions().isEmpty())
                .flatMap(frontier -> withPlan(catalog, view, frontier));
    }

    private Optional<Frontier> withPlan(ViewCatalog catalog, MaterializedView view, Frontier frontier)
    {
        try {
            return Optional.of(frontier.withAnnotations(StoredPlans.toAnnotations(StoredPlans.of(frontier, () -> compile(catalog, view)))));
        }
        catch (TrinoException | BindingException e) {
            // A query that no longer compiles is a common reason to replace it
            log.debug(e, "Cannot tell the stages of materialized view %s", view.name());
            return Optional.empty();
        }
    }

    private MaintenancePlan compile(ViewCatalog catalog, MaterializedView view)
    {
        try (Grant grant = grants.open(view.name(), view.definition(), new Cancellation())) {
            return plans.get(catalog, grant, view.definition()).plan();
        }
    }
}
