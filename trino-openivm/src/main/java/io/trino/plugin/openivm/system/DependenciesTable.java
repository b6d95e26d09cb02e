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

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.trino.plugin.openivm.system.VisibleViews.VisibleView;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * {@code system.dependencies}.
 */
public class DependenciesTable
        extends ListedTable<DependenciesTable.Row>
{
    private final VisibleViews views;

    record Row(VisibleView view, SourceGraph.Source source) {}

    @Inject
    public DependenciesTable(VisibleViews views)
    {
        super(new SchemaTableName("system", "dependencies"), ImmutableList.of(
                Column.text(VisibleViews.SCHEMA_NAME, row -> row.view().schemaName()),
                Column.text(VisibleViews.VIEW_NAME, row -> row.view().viewName()),
                Column.text("source", row -> row.source().name().toString()),
                Column.number("depth", row -> Optional.of(row.source().depth())),
                Column.optionalText("source_type", row -> row.source().type().map(type -> type.name().toLowerCase(ENGLISH)))));
        this.views = requireNonNull(views, "views is null");
    }

    @Override
    Stream<Row> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        List<VisibleView> visible = views.list(session, accessControl, constraint).toList();
        if (visible.isEmpty()) {
            return Stream.empty();
        }
        SourceGraph graph = new SourceGraph(visible.getFirst().catalog(), accessControl);
        return visible.stream().flatMap(view -> graph.under(view.view().name()).stream().map(source -> new Row(view, source)));
    }
}
