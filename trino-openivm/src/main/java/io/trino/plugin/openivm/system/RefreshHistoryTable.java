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
import io.trino.plugin.openivm.history.RefreshRecord.Failure;
import io.trino.plugin.openivm.history.RefreshRecord.Outcome;
import io.trino.plugin.openivm.history.RefreshRecord.Statement;
import io.trino.plugin.openivm.history.RefreshRecord.Status;
import io.trino.plugin.openivm.history.RefreshRecord.Step;
import io.trino.plugin.openivm.system.VisibleViews.VisibleView;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;

import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * {@code system.refresh_history}.
 */
public class RefreshHistoryTable
        extends ListedTable<RefreshHistoryTable.Row>
{
    private final VisibleViews views;
    private final RefreshHistory history;

    @Inject
    public RefreshHistoryTable(VisibleViews views, RefreshHistory history, TypeManager types)
    {
        super(new SchemaTableName("system", "refresh_history"), ImmutableList.of(
                Column.text(VisibleViews.SCHEMA_NAME, row -> row.view().schemaName()),
                Column.text(VisibleViews.VIEW_NAME, row -> row.view().viewName()),
                Column.time("started_at", row -> Optional.of(row.refresh().startedAt())),
                Column.interval("elapsed", types, row -> Optional.of(row.refresh().elapsed())),
                Column.text("trigger", row -> row.refresh().trigger()),
                Column.text("status", row -> row.refresh().status().name().toLowerCase(ENGLISH)),
                Column.optionalText("mode", row -> row.refresh().outcome().map(Outcome::mode)),
                Column.optionalText("reason_code", row -> row.refresh().outcome().map(Outcome::reasonCode)),
                Column.optionalText("reason", Row::reason),
                Column.number("rows_added", row -> row.refresh().outcome().map(Outcome::rowsAdded)),
                Column.number("rows_removed", row -> row.refresh().outcome().map(Outcome::rowsRemoved)),
                Column.texts("query_ids", row -> row.statements().map(Statement::queryId).toList()),
                Column.number("rows_read", row -> Optional.of(row.statements().mapToLong(Statement::rowsRead).sum())),
                Column.number("bytes_read", row -> Optional.of(row.statements().mapToLong(Statement::bytesRead).sum())),
                Column.optionalText("stage", Row::stage),
                Column.fraction("progress", Row::progress),
                Column.optionalText("error_code", row -> row.refresh().failure().map(Failure::errorCode)),
                Column.text("refresh_id", row -> row.refresh().id()),
                Column.counts("violations", types, row -> row.refresh().violations())));
        this.views = requireNonNull(views, "views is null");
        this.history = requireNonNull(history, "history is null");
    }

    @Override
    Stream<Row> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        return views.list(session, accessControl, constraint)
                .flatMap(view -> view.refreshes(history).stream().map(refresh -> new Row(view, refresh)));
    }

    record Row(VisibleView view, RefreshRecord refresh)
    {
        Stream<Statement> statements()
        {
            return refresh.steps().stream().flatMap(step -> step.statement().stream());
        }

        Optional<String> reason()
        {
            return refresh.outcome().map(Outcome::reason).or(() -> refresh.failure().map(failure -> failure.messageFor(view.isOwner())));
        }

        Optional<String> stage()
        {
            return Optional.of(current().map(Step::name).distinct().collect(joining(", "))).filter(names -> !names.isEmpty());
        }

        Optional<Double> progress()
        {
            return current()
                    .flatMap(step -> step.statement().stream())
                    .flatMap(statement -> statement.percentage().stream().boxed())
                    .min(Comparator.naturalOrder());
        }

        private Stream<Step> current()
        {
            return refresh.steps().stream().filter(step -> step.status() != Status.FINISHED && step.status() == refresh.status());
        }
    }
}
