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

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.CatalogRelation;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.FunctionTraits;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.TableName;
import io.openivm.state.record.ColumnBinding;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewGraph;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeId;
import io.trino.spi.type.TypeManager;
import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.Table;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.util.SnapshotUtil;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.plugin.openivm.engine.IcebergValues.toTrinoType;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.sql.QueryUtil.selectList;
import static io.trino.sql.QueryUtil.simpleQuery;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * Answers the compiler's questions about one view, as its owner, and remembers the answers.
 */
final class EngineCatalog
        implements Catalog
{
    private final Engine engine;
    private final ViewCatalog catalog;
    private final Grant grant;
    private final ViewDefinition definition;

    private final Map<Reference, CatalogRelation> answers = new LinkedHashMap<>();
    private final Map<TableName, Boolean> restrictedViews;
    private final Map<TableName, String> inlinedViews = new LinkedHashMap<>();
    private final Map<QualifiedName, FunctionTraits> functions = new HashMap<>();
    private final Map<TableName, String> catalogFunctions = new LinkedHashMap<>();

    record Reference(TableName name, Optional<QueryPeriod> period) {}

    record Engine(TrinoClient client, EngineTypes types, EngineFunctions functions, TypeManager typeManager) {}

    /**
     * @param restrictedViews for the ordinary views that need not be asked about, whether the owner sees them through a row filter or mask
     */
    EngineCatalog(Engine engine, ViewCatalog catalog, Grant grant, ViewDefinition definition, Map<TableName, Boolean> restrictedViews)
    {
        this.engine = requireNonNull(engine, "engine is null");
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.grant = requireNonNull(grant, "grant is null");
        this.definition = requireNonNull(definition, "definition is null");
        this.restrictedViews = new HashMap<>(restrictedViews);
    }

    @Override
    public CatalogRelation resolve(TableName name, Optional<QueryPeriod> period)
    {
        return answers.computeIfAbsent(new Reference(name, period), _ -> catalog.localName(name)
                .flatMap(local -> catalog.table(local)
                        .flatMap(table -> tracked(name, period, local, table))
                        .or(() -> inlined(name, period, local)))
                .orElseGet(() -> new CatalogRelation.Untracked(new Input.External(name, period), accessibleFields(name, period))));
    }

    @Override
    public List<Field> describe(Query query)
    {
        return engine.types().describe(grant.context(), query);
    }

    @Override
    public FunctionTraits function(QualifiedName name)
    {
        return functions.computeIfAbsent(name, _ -> engine.functions().traits(grant.context(), name, catalogFunctions));
    }

    @Override
    public boolean isBuiltin(QualifiedName name)
    {
        return engine.functions().hasBuiltin(grant.context(), name.getSuffix());
    }

    @Override
    public boolean succeeds(Query query)
    {
        return engine.functions().succeeds(grant.context(), query);
    }

    @Override
    public ZoneId timeZone()
    {
        return grant.context().timeZone();
    }

    Map<Reference, CatalogRelation> answers()
    {
        return ImmutableMap.copyOf(answers);
    }

    Map<TableName, Boolean> restrictedViews()
    {
        return ImmutableMap.copyOf(restrictedViews);
    }

    List<Dependencies.Fingerprinted> inlinedViews()
    {
        return toList(inlinedViews);
    }

    List<Dependencies.Fingerprinted> catalogFunctions()
    {
        return toList(catalogFunctions);
    }

    private Optional<CatalogRelation> tracked(TableName name, Optional<QueryPeriod> period, SchemaTableName local, BaseTable table)
    {
        Optional<MaterializedView> upstream = catalog.find(local);
        Optional<String> ref = Optional.empty();
        List<Field> fields;
        if (upstream.isPresent()) {
            // Trino ignores a version on the name of a materialized view, but a source catalog sees a table and honours it
            if (period.isPresent() && !name.catalog().equals(catalog.name())) {
                return Optional.empty();
            }
            fields = upstream.get().columns().stream()
                    .map(column -> field(column.name(), engine.typeManager().getType(TypeId.of(column.type()))))
                    .collect(toImmutableList());
        }
        else {
            Schema schema = table.schema();
            if (period.isPresent()) {
                ref = SourceRefs.of(period.get());
                OptionalLong snapshot = ref.map(text -> SourceRefs.resolve(table, text)).orElse(OptionalLong.empty());
                if (snapshot.isEmpty()) {
                    return Optional.empty();
                }
                // A pinned table has the columns of its snapshot, and diffs are read with those of the present
                schema = SnapshotUtil.schemaFor(table, snapshot.orElseThrow());
                if (!schema.columns().stream().allMatch(column -> ColumnBinding.isUnchanged(column, table.schema()))) {
                    return Optional.empty();
                }
            }
            fields = schema.columns().stream()
                    .map(column -> field(column.name(), toTrinoType(column.type(), engine.typeManager())))
                    .collect(toImmutableList());
        }
        grant.allowRead(local, table);
        return Optional.of(new CatalogRelation.Tracked(new Input.Source(name, ref), new TableName(catalog.name(), name.schema(), name.table()), fields));
    }

    private Optional<CatalogRelation> inlined(TableName name, Optional<QueryPeriod> period, SchemaTableName local)
    {
        return catalog.ordinaryView(local)
                .filter(view -> period.isEmpty() && meansTheSameInlined(name, view))
                .map(view -> {
                    inlinedViews.put(name, Fingerprints.of(view));
                    return new CatalogRelation.View(ViewGraph.queryOf(view), view.getColumns().stream()
                            .map(column -> field(column.getName(), engine.typeManager().getType(column.getType())))
                            .collect(toImmutableList()));
                });
    }

    private boolean meansTheSameInlined(TableName name, ConnectorViewDefinition view)
    {
        boolean sameUser = view.isRunAsInvoker() || view.getOwner().equals(definition.owner());
        boolean samePath = view.getPath().isEmpty() || view.getPath().equals(MaterializedView.path(definition));
        return sameUser && samePath && !restrictedViews.computeIfAbsent(name, this::isRestricted);
    }

    private boolean isRestricted(TableName view)
    {
        ViewGraph.upstream(catalog, definition).forEach(upstream -> grant.allowRead(upstream, catalog.table(upstream).orElseThrow()));
        return engine.client().isRestricted(grant.context(), view);
    }

    private List<Field> accessibleFields(TableName name, Optional<QueryPeriod> period)
    {
        QualifiedName qualified = name.toQualifiedName();
        Table table = period.map(value -> new Table(NOWHERE, qualified, value, Optional.empty())).orElseGet(() -> new Table(qualified));
        Query query = simpleQuery(selectList(new AllColumns(NOWHERE)), table);
        try {
            return describe(query);
        }
        catch (TrinoException e) {
            if (!Failures.hasCode(e, PERMISSION_DENIED)) {
                throw e;
            }
            // The view may well not read the columns that its owner is denied
            return describeAccessible(query).orElseThrow(() -> e);
        }
    }

    private Optional<List<Field>> describeAccessible(Query query)
    {
        try {
            return Optional.of(engine.types().describe(grant.context().withDefaultProperties(ImmutableMap.of("hide_inaccessible_columns", "true")), query));
        }
        catch (TrinoException e) {
            // The engine's answer when no column is left
            if (Failures.hasCode(e, TABLE_NOT_FOUND)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static Field field(String name, Type type)
    {
        return new Field(name.toLowerCase(ENGLISH), new SqlType(type.getDisplayName()));
    }

    private static List<Dependencies.Fingerprinted> toList(Map<TableName, String> fingerprints)
    {
        return fingerprints.entrySet().stream()
                .map(entry -> new Dependencies.Fingerprinted(entry.getKey(), entry.getValue()))
                .collect(toImmutableList());
    }
}
