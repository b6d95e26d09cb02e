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
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Strategy;
import io.openivm.state.commit.LostRaceException;
import io.openivm.state.commit.TableLayout;
import io.openivm.state.commit.ViewCommits;
import io.openivm.state.record.StorageNames;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.base.OpenIvmSessionProperties;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.plan.EngineFunctions;
import io.trino.plugin.openivm.plan.EngineTypes;
import io.trino.plugin.openivm.plan.PlanCache;
import io.trino.plugin.openivm.plan.RowChecks;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.refresh.Refresher;
import io.trino.plugin.openivm.refresh.Trigger;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.storage.StageTables;
import io.trino.plugin.openivm.view.FrozenTables;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.Rights;
import io.trino.plugin.openivm.view.SourceRetention;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewGraph;
import io.trino.plugin.openivm.view.ViewOptions;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.PrincipalType;
import io.trino.spi.security.TrinoPrincipal;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_NOT_INCREMENTAL;
import static io.trino.plugin.openivm.engine.IcebergProperties.getTableLocation;
import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.util.LocationUtil.stripTrailingSlash;

/**
 * Creates, alters and drops materialized views.
 */
public class ViewDefinitions
{
    private static final RetryPolicy<Object> AFTER_RACES = RetryPolicy.builder().handle(LostRaceException.class).withMaxAttempts(10).build();

    private final ViewCatalogFactory catalogs;
    private final Grants grants;
    private final PlanCache plans;
    private final ViewEdits edits;
    private final StageTables tables;
    private final SourceRetention retention;
    private final Refresher refresher;
    private final PropertyChecks checks;
    private final RowRules rowRules;
    private final Rights rights;

    @Inject
    public ViewDefinitions(
            ViewCatalogFactory catalogs,
            Grants grants,
            PlanCache plans,
            ViewEdits edits,
            StageTables tables,
            SourceRetention retention,
            Refresher refresher,
            PropertyChecks checks,
            EngineTypes types,
            EngineFunctions functions,
            Rights rights)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.plans = requireNonNull(plans, "plans is null");
        this.edits = requireNonNull(edits, "edits is null");
        this.tables = requireNonNull(tables, "tables is null");
        this.retention = requireNonNull(retention, "retention is null");
        this.refresher = requireNonNull(refresher, "refresher is null");
        this.checks = requireNonNull(checks, "checks is null");
        this.rowRules = new RowRules(grants, new RowChecks(types, functions));
        this.rights = requireNonNull(rights, "rights is null");
    }

    void create(
            ConnectorSession session,
            SchemaTableName name,
            ConnectorMaterializedViewDefinition statement,
            Map<String, Object> properties,
            boolean replace,
            Cancellation cancellation)
    {
        boolean refreshes = OpenIvmSessionProperties.isRefreshOnCreate(session);
        Optional<ViewEdits.Edit> uncommitted = changeAndGet("create", session, name, catalog -> {
            Optional<MaterializedView> existing = catalog.find(name).filter(_ -> replace);
            if (existing.isEmpty()) {
                checkNameIsFree(catalog, name);
            }
            ViewDefinition declared = toDefinition(session, statement, properties, ImmutableMap.of());
            ViewGraph.checkNoCycle(catalog, name, declared);
            checks.checkLocations(session, properties);
            checks.checkSessionProperties(name, declared, cancellation);
            CompiledView compiled = compile(catalog, name, declared.withColumns(ImmutableList.of()), cancellation);
            checks.checkRetention(catalog, name, declared, compiled);
            rowRules.checkDefinition(catalog, name, declared, compiled.plan().columns(), existing, cancellation);
            // Through a source catalog, the engine has taken the helper columns of an upstream view for part of its *
            List<String> columns = Lists.transform(compiled.plan().columns(), Field::name);
            List<ViewDefinition.Column> visible = declared.columns().stream()
                    .filter(column -> columns.stream().anyMatch(column.name()::equalsIgnoreCase))
                    .collect(toImmutableList());
            ViewDefinition definition = toDefinition(session, statement, properties, compiled.relations()).withColumns(visible);
            Map<String, Object> tableProperties = Maps.filterKeys(properties, key -> !ViewOptions.NAMES.contains(key));
            TableLayout layout = edits.layout(compiled, tableProperties);
            cancellation.throwIfCancelled();
            if (existing.isEmpty()) {
                tables.createView(session, catalog.iceberg(), name, definition, layout, getTableLocation(properties));
                return Optional.empty();
            }

            MaterializedView view = existing.get();
            checkSameLocation(view, getTableLocation(properties));
            ViewEdits.Edit edit = new ViewEdits.Edit(withUnprintedProperties(definition, view, properties), compiled, tableProperties);
            boolean keepsFrozenRows = FrozenTables.keepsRows(view.stored());
            boolean backfills = !keepsFrozenRows && new ViewOptions(definition.properties()).backfillFrom().isPresent();
            if (!backfills && edits.commitIfRowsStay(catalog, view, edit)) {
                return Optional.empty();
            }
            // Until its next refresh, the view would have its frozen rows only in a snapshot that others may expire
            if (!refreshes && !keepsFrozenRows) {
                retention.update(view, ViewCommits.replace(edits.propose(catalog, view, edit).stored()));
                return Optional.empty();
            }
            return Optional.of(edit);
        });

        if (refreshes || uncommitted.isPresent()) {
            Consumer<SchemaTableName> upstreamCheck = upstream -> rights.checkCanRefresh(session, upstream);
            RefreshRequest request = new RefreshRequest(session, name, Optional.empty(), Trigger.CREATE, new SourceSnapshots(), upstreamCheck, cancellation);
            uncommitted.ifPresentOrElse(
                    edit -> refresher.refreshAs(request, edit.definition().owner().orElseThrow(), (catalog, view) -> edits.propose(catalog, view, edit)),
                    () -> refresher.refresh(request));
        }
    }

    private static void checkSameLocation(MaterializedView view, Optional<String> location)
    {
        String current = view.stored().table().location();
        if (location.isPresent() && !stripTrailingSlash(location.get()).equals(current)) {
            throw new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "Its location is %s, and cannot be changed. Drop the view first".formatted(current));
        }
    }

    // SHOW CREATE cannot print the session properties. Its output, known by the location in it, must not reset them.
    private static ViewDefinition withUnprintedProperties(ViewDefinition definition, MaterializedView view, Map<String, Object> properties)
    {
        if (getTableLocation(properties).isEmpty() || !definition.sql().equals(view.definition().sql())) {
            return definition;
        }
        Map<String, String> all = new TreeMap<>(Maps.filterKeys(view.definition().properties(), ViewOptions.REFRESH_SESSION_PROPERTIES::equals));
        all.putAll(definition.properties());
        return definition.withProperties(all);
    }

    void setProperties(ConnectorSession session, SchemaTableName name, Map<String, Optional<Object>> properties, Cancellation cancellation)
    {
        change("alter", session, name, views -> {
            MaterializedView view = views.get(name);
            Set<String> fixed = Sets.difference(properties.keySet(), Sets.union(ViewOptions.NAMES, ViewEdits.LAYOUT_PROPERTIES));
            if (!fixed.isEmpty()) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "The properties %s cannot be set. Change them with CREATE OR REPLACE MATERIALIZED VIEW".formatted(fixed));
            }
            ViewOptions options = view.options().with(properties);
            ViewDefinition definition = view.definition().withProperties(view.storedPropertiesWith(properties));
            if (!options.refreshSessionProperties().equals(view.options().refreshSessionProperties())) {
                checks.checkSessionProperties(name, definition, cancellation);
            }
            rowRules.checkProperties(views, view, definition, cancellation);
            if (options.retainSources().isPresent() && !options.retainSources().equals(view.options().retainSources())) {
                ViewCatalog catalog = catalogs.openAs(view.owner());
                checks.checkRetention(catalog, name, definition, compile(catalog, name, definition, cancellation));
            }
            if (options.refreshMode() == RefreshMode.INCREMENTAL && view.options().refreshMode() != RefreshMode.INCREMENTAL) {
                compile(catalogs.openAs(view.owner()), name, definition, cancellation);
            }
            retention.update(view, ViewCommits.alter(view.stored(), definition, view.frontier(), edits.evolvedLayout(views, view, properties)));
        });
    }

    void setColumnComment(ConnectorSession session, SchemaTableName name, String column, Optional<String> comment)
    {
        alter(session, name, view -> view.definition().withColumns(view.definition().columns().stream()
                .map(declared -> declared.name().equalsIgnoreCase(column) ? new ViewDefinition.Column(declared.name(), declared.type(), comment) : declared)
                .collect(toImmutableList())));
    }

    void setOwner(ConnectorSession session, SchemaTableName name, TrinoPrincipal principal)
    {
        alter(session, name, view -> {
            if (principal.getType() != PrincipalType.USER) {
                throw new TrinoException(NOT_SUPPORTED, "Refreshes run as its owner, so that must be a user and not a role");
            }
            return view.definition().withOwner(Optional.of(principal.getName()));
        });
    }

    void rename(ConnectorSession session, MaterializedView view, SchemaTableName target)
    {
        change("rename", session, view.name(), catalog -> {
            checkNameIsFree(catalog, target);
            ViewGraph.checkNoCycle(catalog, target, view.definition());
            tables.rename(session, catalog.iceberg(), view.stored(), view.name(), target);
        });
    }

    void drop(ConnectorSession session, MaterializedView view)
    {
        change("drop", session, view.name(), catalog -> tables.drop(session, catalog.iceberg(), view.name()));
        retention.release(view);
    }

    /**
     * Removes what would keep a schema from being dropped and that its user cannot see, or that a plain drop would leave on other tables.
     */
    void clearSchema(ConnectorSession session, String schema, boolean cascade)
    {
        ViewCatalog catalog = catalogs.openIgnoringUnreadable(session);
        Set<SchemaTableName> names = catalog.listAll(Optional.of(schema));
        if (cascade) {
            StageTables.listViews(names).forEach(name -> catalog.find(name).ifPresent(retention::release));
        }
        else if (names.stream().allMatch(name -> StorageNames.isReserved(name.getTableName()))) {
            names.forEach(name -> catalog.iceberg().dropTable(session, name));
        }
    }

    private void alter(ConnectorSession session, SchemaTableName name, Function<MaterializedView, ViewDefinition> alteration)
    {
        change("alter", session, name, catalog -> {
            MaterializedView view = catalog.get(name);
            retention.update(view, ViewCommits.alter(view.stored(), alteration.apply(view)));
        });
    }

    private void change(String verb, ConnectorSession session, SchemaTableName name, Consumer<ViewCatalog> change)
    {
        changeAndGet(verb, session, name, catalog -> {
            change.accept(catalog);
            return Optional.empty();
        });
    }

    private <T> Optional<T> changeAndGet(String verb, ConnectorSession session, SchemaTableName name, Function<ViewCatalog, Optional<T>> change)
    {
        try {
            return Failsafe.with(AFTER_RACES).get(() -> change.apply(catalogs.open(session)));
        }
        catch (RuntimeException e) {
            throw Failures.explain("Cannot %s materialized view %s".formatted(verb, name), e);
        }
    }

    private CompiledView compile(ViewCatalog catalog, SchemaTableName name, ViewDefinition definition, Cancellation cancellation)
    {
        try (Grant grant = grants.open(name, definition, cancellation)) {
            CompiledView compiled = plans.compile(catalog, grant, definition);
            if (compiled.plan().strategy() == Strategy.FULL && new ViewOptions(definition.properties()).refreshMode() == RefreshMode.INCREMENTAL) {
                String reason = compiled.plan().reason().orElseThrow();
                throw new TrinoException(
                        OPENIVM_NOT_INCREMENTAL,
                        "Its query can only be refreshed in full: %s. Change the query, or set refresh_mode = 'auto'".formatted(reason));
            }
            return compiled;
        }
    }

    private static void checkNameIsFree(ViewCatalog catalog, SchemaTableName name)
    {
        Guards.checkNotReserved(name);
        if (!ViewCatalog.isUserName(name)) {
            throw new TrinoException(NOT_SUPPORTED, "The name of a materialized view cannot contain $ or @");
        }
        if (!catalog.iceberg().namespaceExists(catalog.session(), name.getSchemaName())) {
            throw new TrinoException(SCHEMA_NOT_FOUND, "Schema '%s' does not exist. Create it first".formatted(name.getSchemaName()));
        }
        if (catalog.table(name).isPresent() || catalog.ordinaryView(name).isPresent()) {
            throw new TrinoException(ALREADY_EXISTS, "A table or view named '%s' already exists. Drop it, or choose another name".formatted(name));
        }
    }

    private static ViewDefinition toDefinition(
            ConnectorSession session,
            ConnectorMaterializedViewDefinition statement,
            Map<String, Object> properties,
            Map<String, List<String>> sourceColumns)
    {
        return new ViewDefinition(
                statement.getOriginalSql(),
                statement.getCatalog(),
                statement.getSchema(),
                statement.getPath().stream().map(element -> new ViewDefinition.PathElement(element.getCatalogName(), element.getSchemaName())).toList(),
                statement.getColumns().stream()
                        .map(column -> new ViewDefinition.Column(column.getName(), column.getType().getId(), column.getComment()))
                        .toList(),
                Optional.of(statement.getOwner().orElse(session.getUser())),
                statement.getComment(),
                statement.getGracePeriod(),
                statement.getWhenStaleBehavior().orElse(ConnectorMaterializedViewDefinition.WhenStaleBehavior.INLINE).name(),
                session.getTimeZoneKey().getZoneId().getId(),
                MaterializedView.toStoredProperties(properties),
                sourceColumns);
    }
}
