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
package io.openivm.state.record;

import com.google.common.collect.ImmutableList;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;

import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

import static java.util.Objects.requireNonNull;

/**
 * A view as it was when its table was loaded. A commit that starts from it is valid only while the record is unchanged.
 */
public final class StoredView
{
    private final BaseTable table;
    private final TableMetadata metadata;
    private final ViewRecord record;
    private final Optional<Proposal> proposal;

    /**
     * A replacement that is not committed yet, and that the view's next commit makes together with its own change.
     *
     * @param committed the view as it is in the catalog
     */
    public record Proposal(StoredView committed, UnaryOperator<TableMetadata> replacement) {}

    private StoredView(BaseTable table, TableMetadata metadata, ViewRecord record, Optional<Proposal> proposal)
    {
        this.proposal = requireNonNull(proposal, "proposal is null");
        this.table = requireNonNull(table, "table is null");
        this.metadata = requireNonNull(metadata, "metadata is null");
        this.record = requireNonNull(record, "record is null");
    }

    /**
     * Empty for an ordinary table.
     *
     * @throws UnreadableRecordException if the record is damaged or in a newer format
     */
    public static Optional<StoredView> of(BaseTable table)
    {
        TableMetadata metadata = table.operations().current();
        return ViewRecord.of(metadata.properties()).map(record -> new StoredView(table, metadata, record, Optional.empty()));
    }

    /**
     * The view as it would be with another query and no rows. Nothing is written.
     */
    public StoredView propose(ViewDefinition definition, UnaryOperator<TableMetadata> replacement, Optional<Inheritance> inherited)
    {
        TableMetadata replaced = replacement.apply(metadata);
        ViewRecord proposed = new ViewRecord(record.generation(), record.snapshot(), definition, Optional.empty(), inherited);
        return new StoredView(readOnly(table, replaced), replaced, proposed, Optional.of(new Proposal(this, replacement)));
    }

    public Optional<Proposal> proposal()
    {
        return proposal;
    }

    static BaseTable readOnly(BaseTable table, TableMetadata metadata)
    {
        return new BaseTable(new StaticTableOperations(metadata, table.io(), table.locationProvider()), table.name());
    }

    public BaseTable table()
    {
        return table;
    }

    public String uuid()
    {
        return metadata.uuid();
    }

    public ViewRecord record()
    {
        return record;
    }

    public ViewDefinition definition()
    {
        return record.definition();
    }

    public Optional<Frontier> frontier()
    {
        return record.frontier();
    }

    /**
     * The snapshot that holds the rows of the frontier: the recorded one or a compaction of it.
     * Empty after a foreign write or a rollback, from which only a rebuild recovers.
     */
    public OptionalLong intactSnapshot()
    {
        Snapshot head = metadata.currentSnapshot();
        if (head == null || !record.snapshot().hasSameRows(table, head)) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(head.snapshotId());
    }

    public boolean wasCompacted()
    {
        return intactSnapshot().stream().anyMatch(id -> id != record.snapshot().id());
    }

    public Collection<StatePosition> states()
    {
        // A proposal may fail, which must leave the committed view its state
        Optional<Frontier> last = proposal.map(Proposal::committed).orElse(this).record().lastFrontier();
        return last.map(frontier -> frontier.states().values()).orElse(ImmutableList.of());
    }
}
