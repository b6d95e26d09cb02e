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
package io.trino.plugin.openivm.index;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.airlift.json.JsonCodec;
import io.airlift.log.Logger;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.openivm.engine.TableFileSystems;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.spi.connector.ConnectorSession;
import org.apache.iceberg.BaseTable;

import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.airlift.json.JsonCodec.jsonCodec;
import static io.trino.filesystem.Locations.isS3Tables;
import static java.util.Objects.requireNonNull;

/**
 * Where indexes are stored: in the location of the view whose upkeep built them, with which they are dropped.
 */
public class IndexFiles
{
    private static final Logger log = Logger.get(IndexFiles.class);
    private static final JsonCodec<Index> CODEC = jsonCodec(Index.class);
    private static final String DIRECTORY = "_openivm-index";
    // Written last
    private static final String DESCRIPTION = "index.json";

    private final TableFileSystems fileSystems;

    /**
     * @param intact empty if it is unfinished, or has lost a file
     */
    public record Entry(Location directory, Instant lastModified, Optional<StoredIndex> intact)
    {
        String sourceUuid()
        {
            return directory.parentDirectory().fileName();
        }
    }

    @Inject
    public IndexFiles(TableFileSystems fileSystems)
    {
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
    }

    public List<Entry> list(ConnectorSession session, MaterializedView host)
            throws IOException
    {
        if (!canHost(host)) {
            return ImmutableList.of();
        }
        TrinoFileSystem fileSystem = fileSystem(session, host);
        Map<Location, List<FileEntry>> directories = new LinkedHashMap<>();
        FileIterator files = fileSystem.listFiles(root(host));
        while (files.hasNext()) {
            FileEntry file = files.next();
            // Only what is at the depth of an index's files is taken for one
            if (file.location().parentDirectory().parentDirectory().parentDirectory().fileName().equals(host.stored().uuid())) {
                directories.computeIfAbsent(file.location().parentDirectory(), _ -> new ArrayList<>()).add(file);
            }
        }
        ImmutableList.Builder<Entry> entries = ImmutableList.builder();
        directories.forEach((directory, contents) -> entries.add(new Entry(
                directory,
                contents.stream().map(FileEntry::lastModified).max(Instant::compareTo).orElseThrow(),
                read(fileSystem, directory, contents))));
        return entries.build();
    }

    TrinoFileSystem fileSystem(ConnectorSession session, MaterializedView host)
    {
        return fileSystems.of(session, host.stored().table());
    }

    /**
     * Workers read an index with the credentials for its source, which must therefore not be the source's alone.
     */
    static boolean canHost(MaterializedView host, BaseTable source)
    {
        return canHost(host)
                && StoredIndex.mayBeAt(root(host), source)
                && TableFileSystems.credentialsOf(source).equals(TableFileSystems.credentialsOf(host.stored().table()));
    }

    static boolean isHostedBy(StoredIndex index, MaterializedView host)
    {
        return index.directory().parentDirectory().parentDirectory().fileName().equals(host.stored().uuid());
    }

    static Location newDirectory(MaterializedView host, String sourceUuid)
    {
        return root(host).appendPath(sourceUuid).appendPath(UUID.randomUUID().toString());
    }

    static void describe(TrinoFileSystem fileSystem, StoredIndex stored)
            throws IOException
    {
        fileSystem.newOutputFile(stored.directory().appendPath(DESCRIPTION)).createOrOverwrite(CODEC.toJsonBytes(stored.index()));
    }

    private static Optional<StoredIndex> read(TrinoFileSystem fileSystem, Location directory, List<FileEntry> contents)
    {
        Map<String, Long> sizes = contents.stream().collect(toImmutableMap(file -> file.location().fileName(), FileEntry::length));
        if (!sizes.containsKey(DESCRIPTION)) {
            return Optional.empty();
        }
        try (InputStream input = fileSystem.newInputFile(directory.appendPath(DESCRIPTION)).newStream()) {
            return Optional.of(CODEC.fromJson(input.readAllBytes()))
                    .filter(index -> index.pieces().stream().allMatch(piece -> sizes.getOrDefault(piece.name(), -1L) == piece.size()))
                    .map(index -> new StoredIndex(directory, index));
        }
        catch (IOException | IllegalArgumentException e) {
            log.debug(e, "Passing over index %s, which is damaged or was just removed", directory);
            return Optional.empty();
        }
    }

    private static boolean canHost(MaterializedView host)
    {
        return !isS3Tables(host.stored().table().location());
    }

    // Another table may have had this location before
    private static Location root(MaterializedView host)
    {
        return Location.of(host.stored().table().location()).appendPath(DIRECTORY).appendPath(host.stored().uuid());
    }
}
