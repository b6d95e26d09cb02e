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
package io.trino.plugin.openivm.live;

import com.google.inject.Inject;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Sql;
import io.openivm.state.diff.Snapshots;
import io.trino.plugin.openivm.refresh.AccessChecks;
import io.trino.plugin.openivm.refresh.RefreshPlan;
import io.trino.plugin.openivm.source.PlanInputs;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition.ViewColumn;
import io.trino.spi.type.TypeManager;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.util.Objects.requireNonNull;

/**
 * {@code "mv$pending"}, as an ordinary view: the net rows that a refresh would add and remove.
 */
public class PendingRows
{
    public static final String SUFFIX = "$pending";

    private final DryRuns dryRuns;
    private final TypeManager types;

    @Inject
    public PendingRows(DryRuns dryRuns, TypeManager types)
    {
        this.dryRuns = requireNonNull(dryRuns, "dryRuns is null");
        this.types = requireNonNull(types, "types is null");
    }

    public ConnectorViewDefinition definition(ConnectorSession session, ViewCatalog catalog, MaterializedView view)
    {
        if (!LiveReads.isInZoneOf(session, view)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "The pending rows of materialized view %s can only be computed in its time zone. Run SET TIME ZONE '%s' first"
                            .formatted(view.name(), view.timeZone()));
        }
        RefreshPlan plan = dryRuns.plan(catalog, view, RefreshMode.INCREMENTAL, new SourceSnapshots());
        List<ViewColumn> columns = Stream.concat(plan.compiled().plan().columns().stream(), Stream.of(new Field(Inputs.WEIGHT, SqlType.BIGINT)))
                .map(field -> new ViewColumn(field.name(), types.fromSqlType(field.type().text()).getTypeId(), Optional.empty()))
                .collect(toImmutableList());
        return new ConnectorViewDefinition(
                formatSql(AccessChecks.addTo(query(catalog, plan), plan.compiled(), catalog.name())),
                view.definition().catalog(),
                view.definition().schema(),
                columns,
                Optional.empty(),
                Optional.empty(),
                true,
                MaterializedView.path(view.definition()));
    }

    private Query query(ViewCatalog catalog, RefreshPlan plan)
    {
        MaterializedView view = plan.view();
        Map<Input, Upstream> upstream = new HashMap<>();
        DryRuns.upstreamOf(catalog, plan).forEach((source, read) -> upstream.put(source, dryRuns.storage(catalog, view, read)
                .<Upstream>map(storage -> storage)
                .orElseGet(() -> new Upstream.ByName(read.columnNames()))));
        PlanInputs stored = plan.inputs(catalog.name());
        Inputs inputs = new ReaderInputs(stored, upstream);

        MaintenancePlan maintenance = plan.compiled().plan();
        if (plan.obstacle().isEmpty() && !plan.hasFrozenRows() && upstream.values().stream().allMatch(Upstream.Stored.class::isInstance)) {
            Optional<Query> delta = maintenance.pendingRows(inputs);
            if (delta.isPresent()) {
                return delta.get();
            }
        }

        List<String> columns = view.columnNames();
        Query recomputed = plan.recompute(inputs);
        if (!recomputed.getFunctions().isEmpty()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "The pending rows of materialized view %s are read as a view, in which Trino allows no WITH FUNCTION. Store the function in a catalog"
                            .formatted(view.name()));
        }
        Relation rows = QueryUtil.subquery(recomputed);
        if (view.frontier().isEmpty()) {
            Query noRows = QueryUtil.simpleQuery(QueryUtil.selectList(Selects.references(columns)), rows, Sql.FALSE);
            return Selects.difference(rows, QueryUtil.subquery(noRows), columns);
        }
        stored.setStage(MaintenancePlan.VIEW_STAGE, TableChange.none(view.stored().table(), Snapshots.current(view.stored().table())));
        return Selects.difference(rows, stored.read(new Input.State(MaintenancePlan.VIEW_STAGE), Version.CURRENT), columns);
    }
}
