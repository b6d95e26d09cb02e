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
import io.trino.plugin.openivm.history.RefreshHistory;
import io.trino.plugin.openivm.history.RefreshRecord;
import io.trino.plugin.openivm.history.RefreshRecord.Statement;
import io.trino.plugin.openivm.history.RefreshRecord.Step;
import io.trino.plugin.openivm.system.VisibleViews.VisibleView;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;

import java.util.Optional;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * {@code system.refresh_steps}. Its {@code started_at} is the refresh's, so that it joins to the history.
 */
public class RefreshStepsTable
        extends ListedTable<RefreshStepsTable.Row>
{
    private final VisibleViews views;
    private final RefreshHistory history;

    @Inject
    public RefreshStepsTable(VisibleViews views, RefreshHistory history, TypeManager types)
    {
        super(new SchemaTableName("system", "refresh_steps"), ImmutableList.of(
                Column.text(VisibleViews.SCHEMA_NAME, row -> row.view().schemaName()),
                Column.text(VisibleViews.VIEW_NAME, row -> row.view().viewName()),
                Column.time("started_at", row -> Optional.of(row.refresh().startedAt())),
                Column.text("step", row -> row.step().name()),
                Column.interval("elapsed", types, row -> Optional.of(row.step().elapsed())),
                Column.optionalText("query_id", row -> row.step().statement().map(Statement::queryId)),
                Column.number("rows_read", row -> row.step().statement().map(Statement::rowsRead)),
                Column.number("bytes_read", row -> row.step().statement().map(Statement::bytesRead)),
                Column.interval("cpu_time", types, row -> row.step().statement().map(Statement::cpu)),
                Column.text("status", row -> row.step().status().name().toLowerCase(ENGLISH)),
                Column.time("step_started_at", row -> Optional.of(row.step().startedAt())),
                Column.text("refresh_id", row -> row.refresh().id()),
                Column.optionalText("method", row -> row.step().choice().map(RefreshRecord.Choice::method)),
                Column.interval("estimated_delta", types, row -> row.step().choice().flatMap(RefreshRecord.Choice::estimatedDelta)),
                Column.interval("estimated_recompute", types, row -> row.step().choice().flatMap(RefreshRecord.Choice::estimatedRecompute))));
        this.views = requireNonNull(views, "views is null");
        this.history = requireNonNull(history, "history is null");
    }

    @Override
    Stream<Row> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        return views.list(session, accessControl, constraint)
                .flatMap(view -> view.refreshes(history).stream()
                        .flatMap(refresh -> refresh.steps().stream().map(step -> new Row(view, refresh, step))));
    }

    record Row(VisibleView view, RefreshRecord refresh, Step step) {}
}
