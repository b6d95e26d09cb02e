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
package io.trino.plugin.openivm.view;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.rules.spi.TableName;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.SourcePosition;
import io.openivm.state.record.ViewRecord;
import io.openivm.state.upkeep.SourceTags;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;

import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiConsumer;

import static java.util.Objects.requireNonNull;

/**
 * Keeps the tags of {@code retain_sources} in step with a view's frontier.
 */
public class SourceRetention
{
    private static final Logger log = Logger.get(SourceRetention.class);

    private final ViewCatalogFactory catalogs;
    private final Clock clock;
    private final Rights rights;

    @Inject
    public SourceRetention(ViewCatalogFactory catalogs, Clock clock, Rights rights)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.clock = requireNonNull(clock, "clock is null");
        this.rights = requireNonNull(rights, "rights is null");
    }

    public void retain(MaterializedView view, Frontier frontier, Duration retention)
    {
        String uuid = view.stored().uuid();
        forEachSource(view, frontier, (source, table) -> source.snapshotId().ifPresent(snapshotId -> {
            // The right may have been revoked, or the view given away. A refresh that finds nothing changed runs no statement
            boolean isTagged = table.refs().entrySet().stream().anyMatch(ref -> ref.getKey().contains(uuid) && ref.getValue().snapshotId() == snapshotId);
            if (!isTagged) {
                rights.checkOwnerCanWrite(view.name(), view.definition(), new TableName(source.catalog(), source.schema(), source.table()), table);
            }
            SourceTags.retain(table, uuid, source.ref(), snapshotId, retention, clock.instant());
        }));
    }

    /**
     * Brings the tags in line with a record that has just been committed.
     */
    public void update(MaterializedView before, ViewRecord after)
    {
        Optional<Duration> duration = new ViewOptions(after.definition().properties()).retainSources().filter(_ -> after.lastFrontier().isPresent());
        if (!duration.equals(before.options().retainSources())) {
            release(before);
            duration.ifPresent(value -> retain(before, after.lastFrontier().orElseThrow(), value));
        }
    }

    public void release(MaterializedView view)
    {
        if (view.options().retainSources().isPresent()) {
            view.lastFrontier().ifPresent(frontier -> forEachSource(view, frontier, (_, table) -> SourceTags.release(table, view.stored().uuid())));
        }
    }

    private void forEachSource(MaterializedView view, Frontier frontier, BiConsumer<SourcePosition, BaseTable> action)
    {
        for (SourcePosition source : frontier.sources()) {
            try {
                catalogs.openAs(view.owner()).table(new SchemaTableName(source.schema(), source.table()))
                        .filter(table -> table.uuid().toString().equals(source.tableUuid()))
                        .ifPresent(table -> action.accept(source, table));
            }
            catch (RuntimeException e) {
                // The view's own commit stands. A missing tag costs at most a rebuild, and a leftover one expires.
                log.warn(e, "Cannot update the tag of materialized view %s on %s.%s", view.name(), source.schema(), source.table());
            }
        }
    }
}
