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
package io.trino.plugin.openivm.metrics;

import com.google.inject.Inject;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * Gives each refresh a span under that of its caller, and each step a span under that.
 */
public class RefreshTracing
        implements RefreshListener
{
    private final Tracer tracer;
    private final String catalogName;

    @Inject
    public RefreshTracing(Tracer tracer, CatalogName catalogName)
    {
        this.tracer = requireNonNull(tracer, "tracer is null");
        this.catalogName = catalogName.toString();
    }

    @Override
    public Observer started(RefreshRequest request)
    {
        return new TracedRefresh(tracer, tracer.spanBuilder("openivm.refresh")
                .setAttribute("trino.catalog", catalogName)
                .setAttribute("trino.schema", request.view().getSchemaName())
                .setAttribute("trino.table", request.view().getTableName())
                .setAttribute("openivm.trigger", request.trigger().name().toLowerCase(ENGLISH))
                .startSpan());
    }

    private static final class TracedRefresh
            implements Observer
    {
        private final Tracer tracer;
        private final Span refresh;
        private final Map<String, Span> steps = new ConcurrentHashMap<>();

        private TracedRefresh(Tracer tracer, Span refresh)
        {
            this.tracer = requireNonNull(tracer, "tracer is null");
            this.refresh = requireNonNull(refresh, "refresh is null");
        }

        @Override
        public void stepStarted(String step)
        {
            Span span = tracer.spanBuilder("openivm.step")
                    .setParent(Context.current().with(refresh))
                    .setAttribute("openivm.step", step)
                    .startSpan();
            Optional.ofNullable(steps.put(step, span)).ifPresent(TracedRefresh::abandon);
        }

        @Override
        public void stepProgressed(String step, StatementProgress progress)
        {
            steps.getOrDefault(step, Span.getInvalid()).setAttribute("trino.query_id", progress.queryId());
        }

        @Override
        public void stepFinished(RefreshResult.Step step)
        {
            Span span = requireNonNullElse(steps.remove(step.name()), Span.getInvalid());
            step.statement().ifPresent(statement -> span
                    .setAttribute("trino.query_id", statement.queryId())
                    .setAttribute("openivm.rows_read", statement.inputRows())
                    .setAttribute("openivm.bytes_read", statement.inputBytes()));
            span.end();
        }

        @Override
        public void finished(RefreshResult result)
        {
            refresh.setAttribute("openivm.mode", result.decision().method().name().toLowerCase(ENGLISH))
                    .setAttribute("openivm.reason_code", result.decision().code().code())
                    .setAttribute("openivm.rows_added", result.rowsAdded())
                    .setAttribute("openivm.rows_removed", result.rowsRemoved());
            end();
        }

        @Override
        public void failed(TrinoException failure)
        {
            refresh.setStatus(StatusCode.ERROR, failure.getMessage()).recordException(failure);
            end();
        }

        private void end()
        {
            steps.values().forEach(TracedRefresh::abandon);
            refresh.end();
        }

        private static void abandon(Span step)
        {
            step.setStatus(StatusCode.ERROR).end();
        }
    }
}
