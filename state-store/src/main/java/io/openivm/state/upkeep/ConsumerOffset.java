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
package io.openivm.state.upkeep;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.openivm.state.commit.SharedFiles;
import io.openivm.state.record.UnreadableRecordException;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.Tasks;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

/**
 * How far a consumer has read the changes of a table. A tag keeps the snapshot from expiring, and a table property has the rest.
 * Either will do, so that a consumer does not start again from nothing when Trino replaces the table, which drops its properties,
 * or when someone removes the tag.
 *
 * @param receipt empty once the property is lost
 */
public record ConsumerOffset(String consumer, long snapshotId, Optional<Receipt> receipt)
{
    private static final String PROPERTY_PREFIX = "openivm.consumer.";
    private static final String TAG_PREFIX = "openivm-consumer-";
    private static final JsonMapper JSON = JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();
    private static final int MAX_RETRIES = 9;
    private static final long MIN_WAIT_MILLIS = 20;
    private static final long MAX_WAIT_MILLIS = 1000;

    public record Receipt(String user, long timeMillis) {}

    private record Stored(long snapshotId, Receipt receipt) {}

    public ConsumerOffset
    {
        requireNonNull(consumer, "consumer is null");
        requireNonNull(receipt, "receipt is null");
    }

    public static List<ConsumerOffset> all(Table table)
    {
        return Stream.concat(
                        table.refs().keySet().stream().flatMap(tag -> consumerOfTag(tag).stream()),
                        table.properties().keySet().stream().flatMap(property -> after(PROPERTY_PREFIX, property).stream()))
                .distinct()
                .sorted()
                .flatMap(consumer -> find(table, consumer).stream())
                .collect(toImmutableList());
    }

    public static Optional<ConsumerOffset> find(Table table, String consumer)
    {
        Optional<Stored> stored = Optional.ofNullable(table.properties().get(PROPERTY_PREFIX + consumer)).map(ConsumerOffset::parse);
        return Optional.ofNullable(table.refs().get(TAG_PREFIX + consumer))
                .map(SnapshotRef::snapshotId)
                .or(() -> stored.map(Stored::snapshotId))
                .map(snapshotId -> new ConsumerOffset(consumer, snapshotId, stored.map(Stored::receipt)));
    }

    public static Optional<String> consumerOfTag(String tag)
    {
        return after(TAG_PREFIX, tag);
    }

    public boolean isOfAnother(String user)
    {
        return receipt.filter(known -> !known.user().equals(user)).isPresent();
    }

    public ConsumerOffset at(long snapshotId)
    {
        return new ConsumerOffset(consumer, snapshotId, receipt);
    }

    /**
     * Replaces a consumer's offset, or removes it.
     *
     * @param change is asked on each attempt, when the table shows the metadata that the attempt would replace
     */
    public static void update(BaseTable table, String consumer, UnaryOperator<Optional<ConsumerOffset>> change)
    {
        Tasks.foreach(table.operations())
                .retry(MAX_RETRIES)
                .exponentialBackoff(MIN_WAIT_MILLIS, MAX_WAIT_MILLIS, Long.MAX_VALUE, 2)
                .onlyRetryOn(CommitFailedException.class)
                .run(operations -> {
                    SharedFiles.keepMetadataFiles(table);
                    TableMetadata base = operations.refresh();
                    Optional<ConsumerOffset> before = find(table, consumer);
                    Optional<ConsumerOffset> after = change.apply(before);
                    if (!after.equals(before)) {
                        TableMetadata.Builder updated = TableMetadata.buildFrom(base);
                        after.ifPresentOrElse(
                                offset -> offset.addTo(updated),
                                () -> updated.removeRef(TAG_PREFIX + consumer).removeProperties(ImmutableSet.of(PROPERTY_PREFIX + consumer)));
                        operations.commit(base, updated.build());
                    }
                });
    }

    private void addTo(TableMetadata.Builder metadata)
    {
        // The table may have a default age at which tags are removed
        metadata.setRef(TAG_PREFIX + consumer, SnapshotRef.tagBuilder(snapshotId).maxRefAgeMs(Long.MAX_VALUE).build());
        receipt.map(known -> JSON.valueToTree(new Stored(snapshotId, known)).toString())
                .ifPresent(json -> metadata.setProperties(ImmutableMap.of(PROPERTY_PREFIX + consumer, json)));
    }

    private static Optional<String> after(String prefix, String name)
    {
        return name.startsWith(prefix) ? Optional.of(name.substring(prefix.length())) : Optional.empty();
    }

    private static Stored parse(String json)
    {
        try {
            return JSON.readValue(json, Stored.class);
        }
        catch (JsonProcessingException e) {
            throw new UnreadableRecordException("The offset of a consumer is damaged: " + e.getOriginalMessage(), e);
        }
    }
}
