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
package io.trino.plugin.openivm.refresh;

import io.openivm.rules.bind.RowPredicate;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNull;

/**
 * @param session finds the view. Its right to refresh has been checked; everything else is done as the view's owner
 * @param mode empty follows the view's {@code refresh_mode}
 * @param snapshots share one between requests to refresh several views from the same moment of each table
 * @param upstreamCheck throws for a view underneath that has no rows, and that this request may not refresh
 * @param thaw the frozen rows to replace with the query's
 */
public record RefreshRequest(
        ConnectorSession session,
        SchemaTableName view,
        Optional<RefreshMode> mode,
        Trigger trigger,
        SourceSnapshots snapshots,
        Consumer<SchemaTableName> upstreamCheck,
        Cancellation cancellation,
        Optional<RowPredicate> thaw)
{
    public RefreshRequest
    {
        requireNonNull(session, "session is null");
        requireNonNull(view, "view is null");
        requireNonNull(mode, "mode is null");
        requireNonNull(trigger, "trigger is null");
        requireNonNull(snapshots, "snapshots is null");
        requireNonNull(upstreamCheck, "upstreamCheck is null");
        requireNonNull(cancellation, "cancellation is null");
        requireNonNull(thaw, "thaw is null");
    }

    public RefreshRequest(
            ConnectorSession session,
            SchemaTableName view,
            Optional<RefreshMode> mode,
            Trigger trigger,
            SourceSnapshots snapshots,
            Consumer<SchemaTableName> upstreamCheck,
            Cancellation cancellation)
    {
        this(session, view, mode, trigger, snapshots, upstreamCheck, cancellation, Optional.empty());
    }

    RefreshRequest forUpstream(SchemaTableName upstream)
    {
        return new RefreshRequest(session, upstream, Optional.empty(), Trigger.CASCADE, snapshots, upstreamCheck, cancellation);
    }
}
