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
package io.trino.plugin.openivm.plan;

import com.google.common.cache.Cache;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.CatalogRelation;
import io.openivm.rules.spi.ChoicePolicy;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.Strategy;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.tree.QueryText;
import io.openivm.state.diff.Snapshots;
import io.openivm.state.record.StoredColumn;
import io.openivm.state.record.ViewDefinition;
import io.trino.cache.EvictableCacheBuilder;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.scan.SourceStatistics;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewGraph;
import io.trino.spi.TrinoException;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.BaseTable;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.spi.MaintenancePlan.VIEW_STAGE;
import static io.trino.cache.CacheUtils.uncheckedCacheGet;
import static io.trino.spi.StandardErrorCode.INVALID_VIEW;
import static java.util.Locale.ENGLISH;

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

/**
 * Compiles views, and keeps each plan for as long as every name in it resolves as it did.
 */
public class PlanCache
{
    private static final int MAX_PLANS = 1000;

    private final EngineCatalog.Engine engine;
    private final Cache<String, Entry> plans = EvictableCacheBuilder.newBuilder().maximumSize(MAX_PLANS).build();

    private record Entry(CompiledView compiled, Map<EngineCatalog.Reference, CatalogRelation> answers, Map<TableName, Boolean> restrictedViews) {}

    @Inject
    public PlanCache(TrinoClient client, EngineTypes types, EngineFunctions functions, TypeManager typeManager)
    {
        engine = new EngineCatalog.Engine(client, types, functions, typeManager);
    }

    /**
     * The plan of a view over the tables as the catalog has them. The grant is allowed to read those tables.
     */
    public CompiledView get(ViewCatalog catalog, Grant grant, ViewDefinition definition)
    {
        Entry entry = plans.getIfPresent(Fingerprints.of(definition));
        if (entry == null || !isValid(entry, new EngineCatalog(engine, catalog, grant, definition, entry.restrictedViews()), definition, grant)) {
            return compile(catalog, grant, definition);
        }
        checkColumns(definition, entry.compiled().plan());
        return entry.compiled();
    }

    /**
     * Compiles anew, which also notices access rules that have changed. A definition with no columns accepts any.
     */
    public CompiledView compile(ViewCatalog catalog, Grant grant, ViewDefinition definition)
    {
        EngineCatalog answers = new EngineCatalog(engine, catalog, grant, definition, ImmutableMap.of());
        MaintenancePlan plan = ViewCompiler.compile(ViewGraph.queryOf(definition), answers);
        checkColumns(definition, plan);

        String key = Fingerprints.of(definition);
        CompiledView compiled = new CompiledView(
                plan,
                new Dependencies(key, answers.inlinedViews(), answers.catalogFunctions(), plan.clockUse(), plan.isVolatile()),
                sources(plan, answers),
                relations(definition, answers),
                stageColumns(plan));
        plans.invalidate(key);
        uncheckedCacheGet(plans, key, () -> new Entry(compiled, answers.answers(), answers.restrictedViews()));
        return compiled;
    }

    /**
     * The view with the choices that are stored, and with new ones, by the present statistics, for the stages that have none.
     */
    public CompiledView replan(ViewCatalog catalog, CompiledView compiled, StoredPlan stored)
    {
        return replan(catalog, compiled, stored, ChoicePolicy.DEFAULT);
    }

    public CompiledView replan(ViewCatalog catalog, CompiledView compiled, StoredPlan stored, ChoicePolicy policy)
    {
        if (compiled.plan().stored().equals(stored) && compiled.plan().choices().stream().allMatch(policy::keeps)) {
            return compiled;
        }
        MaintenancePlan plan = compiled.plan().replan(stored, statistics(catalog, compiled), policy);
        CompiledView replanned = new CompiledView(plan, compiled.dependencies(), compiled.sources(), compiled.relations(), stageColumns(plan));

        String key = compiled.dependencies().definition();
        if (plans.getIfPresent(key) instanceof Entry entry && entry.compiled().equals(compiled)) {
            plans.invalidate(key);
            uncheckedCacheGet(plans, key, () -> new Entry(replanned, entry.answers(), entry.restrictedViews()));
        }
        return replanned;
    }

    private static Statistics statistics(ViewCatalog catalog, CompiledView compiled)
    {
        Map<Input.Source, BaseTable> tables = Maps.toMap(compiled.sources().keySet(), source ->
                catalog.localName(source.name()).flatMap(catalog::table).orElseThrow());
        // Manifests are read only for a plan that has a use for them
        boolean needsSpans = compiled.plan().choices().stream().anyMatch(choice -> choice.option().weighsTimeSpans());
        return new Statistics(
                Maps.transformValues(tables, table -> SourceStatistics.rows(table, Snapshots.current(table))),
                Maps.transformEntries(tables, (source, table) -> {
                    ImmutableMap.Builder<String, Long> counts = ImmutableMap.builder();
                    for (String field : compiled.sources().get(source)) {
                        SourceStatistics.distinctValues(table, Snapshots.current(table), field).ifPresent(values -> counts.put(field, values));
                    }
                    return counts.buildOrThrow();
                }),
                Maps.transformEntries(tables, (source, table) -> TimeSpans.of(table, needsSpans ? compiled.sources().get(source) : ImmutableSet.of())));
    }

    private Map<String, List<StoredColumn>> stageColumns(MaintenancePlan plan)
    {
        return plan.stages().stream().collect(toImmutableMap(Stage::name, stage -> storedColumns(plan, stage)));
    }

    private boolean isValid(Entry entry, EngineCatalog catalog, ViewDefinition definition, Grant grant)
    {
        // In the compiler's order, so that a table is not looked up once the view that named it has changed
        Dependencies dependencies = entry.compiled().dependencies();
        boolean resolvesAsBefore = entry.answers().entrySet().stream()
                .allMatch(answer -> catalog.resolve(answer.getKey().name(), answer.getKey().period()).equals(answer.getValue()));
        return resolvesAsBefore &&
                catalog.inlinedViews().equals(dependencies.views()) &&
                relations(definition, catalog).equals(entry.compiled().relations()) &&
                engine.functions().findChanged(grant.context(), dependencies.functions()).isEmpty();
    }

    private static void checkColumns(ViewDefinition definition, MaintenancePlan plan)
    {
        List<String> declared = definition.columns().stream().map(column -> column.name().toLowerCase(ENGLISH)).toList();
        List<String> actual = plan.columns().stream().map(column -> column.name().toLowerCase(ENGLISH)).toList();
        if (!declared.isEmpty() && !declared.equals(actual)) {
            throw new TrinoException(
                    INVALID_VIEW,
                    "The view has the columns %s, but its query gives %s. ".formatted(declared, actual) +
                            "Restore the columns of its sources, or replace the view with a query that lists its columns");
        }
    }

    private static Map<Input.Source, Set<String>> sources(MaintenancePlan plan, EngineCatalog catalog)
    {
        Map<Input.Source, Set<String>> sources = new LinkedHashMap<>(plan.sources());
        if (plan.strategy() == Strategy.FULL) {
            // The compiler may have given up before it knew what the query reads of these
            for (CatalogRelation relation : catalog.answers().values()) {
                if (relation instanceof CatalogRelation.Tracked tracked) {
                    sources.putIfAbsent(tracked.source(), ImmutableSet.copyOf(tracked.fieldNames()));
                }
            }
        }
        return sources;
    }

    private static Map<String, List<String>> relations(ViewDefinition definition, EngineCatalog catalog)
    {
        QueryText text = new QueryText(ViewGraph.queryOf(definition));
        Set<TableName> named = text.relations();
        return catalog.answers().entrySet().stream()
                .filter(answer -> named.contains(answer.getKey().name()))
                .sorted(Comparator.comparing(answer -> answer.getKey().period().isPresent()))
                .flatMap(answer -> text.sourceColumns(answer.getKey().name(), answer.getValue().fields()).entrySet().stream())
                .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue, (left, right) ->
                        Stream.concat(left.stream(), right.stream()).distinct().toList()));
    }

    private List<StoredColumn> storedColumns(MaintenancePlan plan, Stage stage)
    {
        int visible = stage.name().equals(VIEW_STAGE) ? plan.columns().size() : stage.fields().size();
        return Streams.mapWithIndex(stage.fields().stream(), (field, index) -> new StoredColumn(
                        field.name().toLowerCase(ENGLISH),
                        engine.typeManager().fromSqlType(field.type().text()).getTypeId().getId(),
                        index >= visible))
                .collect(toImmutableList());
    }
}
