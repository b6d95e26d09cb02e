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
package io.trino.plugin.openivm.history;

import com.google.common.collect.ImmutableList;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import io.airlift.json.JsonCodec;
import io.airlift.log.Logger;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.base.Throwables.throwIfInstanceOf;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.json.JsonCodec.listJsonCodec;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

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

/**
 * The stored history of one view. Every write makes a file at a new path. A rewrite puts every record that it can find there,
 * and only then deletes the files that it read. So two coordinators lose none of each other's records.
 */
final class HistoryFiles
{
    private static final Logger log = Logger.get(HistoryFiles.class);
    private static final JsonCodec<List<RefreshRecord>> CODEC = listJsonCodec(RefreshRecord.class);
    // No snapshot refers to these files, so they bear names that the removal of orphan files spares:
    // Iceberg's own passes over a directory that begins with an underscore, and Trino's over a file of this name
    private static final String DIRECTORY = "_openivm-history";
    private static final String FILE_NAME = "version-hint.text";
    // Where the first release wrote
    private static final String EARLIER_DIRECTORY = "openivm-history";
    // Another writer may have replaced a file since the listing
    private static final RetryPolicy<Object> AFTER_REPLACEMENT = RetryPolicy.builder()
            .handle(IOException.class, UncheckedIOException.class)
            .withMaxAttempts(3)
            .build();
    private static final Duration LONGEST_WRITE = Duration.ofHours(1);

    private final TrinoFileSystem fileSystem;
    private final Location directory;
    private final Location earlierDirectory;
    private final int limit;

    HistoryFiles(TrinoFileSystem fileSystem, Location table, String viewUuid, int limit)
    {
        this.fileSystem = requireNonNull(fileSystem, "fileSystem is null");
        // Another table may have had this location before
        this.directory = table.appendPath(DIRECTORY).appendPath(viewUuid);
        this.earlierDirectory = table.appendPath(EARLIER_DIRECTORY).appendPath(viewUuid);
        this.limit = limit;
    }

    /**
     * The newest of the stored records and the given ones, newest first.
     */
    List<RefreshRecord> readWith(Collection<RefreshRecord> others)
            throws IOException
    {
        return newest(others, read().values());
    }

    /**
     * Takes one request, and leaves it to a later rewrite to drop the oldest records.
     */
    void append(Collection<RefreshRecord> records)
            throws IOException
    {
        Location written = directory.appendPath(UUID.randomUUID().toString()).appendPath(FILE_NAME);
        fileSystem.newOutputFile(written).createOrOverwrite(CODEC.toJsonBytes(ImmutableList.copyOf(records)));
    }

    /**
     * Adds the records, and changes them together with the stored ones.
     */
    void rewrite(Collection<RefreshRecord> records, UnaryOperator<RefreshRecord> change)
            throws IOException
    {
        Map<Location, List<RefreshRecord>> files = read();
        append(newest(records, files.values()).stream().map(change).toList());
        for (Location file : files.keySet()) {
            if (file.fileName().equals(FILE_NAME)) {
                fileSystem.deleteDirectory(file.parentDirectory());
            }
            else {
                fileSystem.deleteFile(file);
            }
        }
    }

    void deleteAll()
            throws IOException
    {
        fileSystem.deleteDirectory(directory);
        fileSystem.deleteDirectory(earlierDirectory);
    }

    private List<RefreshRecord> newest(Collection<RefreshRecord> records, Collection<List<RefreshRecord>> stored)
    {
        Map<String, RefreshRecord> byId = new HashMap<>();
        Stream.concat(records.stream(), stored.stream().flatMap(List::stream)).forEach(record -> byId.putIfAbsent(record.id(), record));
        return byId.values().stream()
                .sorted(comparing(RefreshRecord::startedAt).reversed())
                .limit(limit)
                .collect(toImmutableList());
    }

    private Map<Location, List<RefreshRecord>> read()
            throws IOException
    {
        try {
            return Failsafe.with(AFTER_REPLACEMENT).get(() -> {
                Map<Location, List<RefreshRecord>> files = readListed(directory);
                return files.isEmpty() ? readListed(earlierDirectory) : files;
            });
        }
        catch (FailsafeException e) {
            throwIfInstanceOf(e.getCause(), IOException.class);
            throw e;
        }
    }

    private Map<Location, List<RefreshRecord>> readListed(Location parent)
            throws IOException
    {
        Map<Location, List<RefreshRecord>> files = new HashMap<>();
        FileIterator entries = fileSystem.listFiles(parent);
        while (entries.hasNext()) {
            FileEntry entry = entries.next();
            byte[] json;
            try (InputStream input = fileSystem.newInputFile(entry.location(), entry.length()).newStream()) {
                json = input.readAllBytes();
            }
            try {
                files.put(entry.location(), CODEC.fromJson(json));
            }
            catch (IllegalArgumentException e) {
                log.debug(e, "Passing over history file %s, which is damaged or still being written", entry.location());
                if (entry.lastModified().plus(LONGEST_WRITE).isBefore(Instant.now())) {
                    files.put(entry.location(), ImmutableList.of());
                }
            }
        }
        return files;
    }
}
