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
package io.trino.plugin.openivm.upkeep;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.collect.ImmutableList;
import io.openivm.state.commit.SharedFiles;
import io.openivm.state.upkeep.Expiry;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.openivm.engine.IcebergNames;
import io.trino.spi.TrinoException;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.filesystem.Locations.isS3Tables;
import static io.trino.plugin.openivm.engine.IcebergErrors.ICEBERG_FILESYSTEM_ERROR;

/**
 * Removes the files under a table's location that it does not refer to, where they can be nobody else's.
 */
final class OrphanFiles
{
    private static final List<String> DIRECTORIES = ImmutableList.of("data", "metadata");

    private OrphanFiles() {}

    /**
     * @return why they were left, if they were
     */
    static Optional<String> remove(TrinoFileSystem fileSystem, Table table, Instant cutoff)
    {
        if (SharedFiles.areShared(table)) {
            return Optional.of(SharedFiles.isGcDisabled(table)
                    ? "its files cannot be deleted, since it has gc.enabled=false"
                    : "other branches, tags and commits in Nessie share its files, so only Nessie's garbage collector may delete them");
        }
        if (isS3Tables(table.location())) {
            return Optional.of("S3 Tables cannot be listed, and removes unreferenced files in its own time");
        }
        try {
            List<FileEntry> unreachable = listUnreachable(fileSystem, table);
            List<Location> orphans = unreachable.stream()
                    .filter(file -> file.lastModified().isBefore(cutoff))
                    .map(FileEntry::location)
                    .toList();
            if (!orphans.isEmpty() && unreachable.stream().anyMatch(file -> isMetadataOfAnother(table, file.location()))) {
                return Optional.of("another table shares its location " + table.location());
            }
            fileSystem.deleteFiles(orphans);
            return Optional.empty();
        }
        catch (IOException e) {
            throw new TrinoException(ICEBERG_FILESYSTEM_ERROR, "Failed to remove orphan files of " + table.name(), e);
        }
    }

    private static List<FileEntry> listUnreachable(TrinoFileSystem fileSystem, Table table)
            throws IOException
    {
        // By name, since one location can be spelled in several ways
        Set<String> reachable = Expiry.reachableFiles(table).stream().map(IcebergNames::fileName).collect(toImmutableSet());
        List<FileEntry> unreachable = new ArrayList<>();
        for (String directory : DIRECTORIES) {
            FileIterator listing = fileSystem.listFiles(Location.of(table.location()).appendPath(directory));
            while (listing.hasNext()) {
                FileEntry file = listing.next();
                if (!reachable.contains(file.location().fileName())) {
                    unreachable.add(file);
                }
            }
        }
        return unreachable;
    }

    /**
     * A metastore that assigns locations by name gives that of a renamed table to the next one with its old name.
     */
    private static boolean isMetadataOfAnother(Table table, Location file)
    {
        if (!file.fileName().endsWith(".metadata.json")) {
            return false;
        }
        try {
            return !table.uuid().toString().equals(TableMetadataParser.read(table.io(), file.toString()).uuid());
        }
        catch (UncheckedIOException e) {
            // What a failed write left is no table's
            if (e.getCause() instanceof JsonProcessingException) {
                return false;
            }
            throw e;
        }
    }
}
