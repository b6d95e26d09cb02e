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
package io.openivm.state.diff;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.OpenIvmDeleteIndex;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.util.ScanTaskUtil;

import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;
import static org.apache.iceberg.SnapshotSummary.TOTAL_DATA_FILES_PROP;
import static org.apache.iceberg.SnapshotSummary.TOTAL_FILE_SIZE_PROP;

/**
 * Lists the files of snapshots, and remembers them: the snapshot that one refresh ends at is where the next begins.
 */
public final class SnapshotFiles
{
    private static final long MAX_UNFILTERED_FILES = 10_000;

    private final Manifests<DataFile> dataManifests = Manifests.ofData();
    private final Manifests<DeleteFile> deleteManifests = Manifests.ofDeletes();
    private final ManifestOutlines outlines = new ManifestOutlines();
    private final MetadataCache<Long, List<LiveFile>> cache = new MetadataCache<>(files -> files.stream().mapToLong(MetadataCache::bytesOf).sum());

    /**
     * The files of two snapshots, less any number of those that are the same in both and have the same deletes.
     */
    record Differing(List<LiveFile> before, List<LiveFile> after) {}

    /**
     * All files, in an order that is the same on every call.
     */
    public List<LiveFile> all(BaseTable table, long snapshotId)
    {
        return cache.get(table, snapshotId, () -> {
            Snapshot snapshot = Snapshots.require(table, snapshotId);
            return withDeletes(table, snapshot, dataManifests.liveFiles(table, snapshot.dataManifests(table.io())));
        });
    }

    /**
     * The files that may have rows matching the filter.
     */
    public List<LiveFile> matching(BaseTable table, long snapshotId, Expression filter)
    {
        return matching(table, snapshotId, filter, _ -> true);
    }

    /**
     * @param byMetrics a further test, which goes by nothing but the counts and bounds of columns. It is run on several threads
     */
    public List<LiveFile> matching(BaseTable table, long snapshotId, Expression filter, Predicate<DataFile> byMetrics)
    {
        FileFilter matches = new FileFilter(table, filter);
        Predicate<DataFile> isWanted = matches.and(byMetrics);
        if (isListedWhole(table, snapshotId)) {
            return all(table, snapshotId).stream().filter(file -> isWanted.test(file.data())).collect(toImmutableList());
        }
        Snapshot snapshot = Snapshots.require(table, snapshotId);
        List<ManifestFile> manifests = snapshot.dataManifests(table.io()).stream().filter(matches::test).collect(toImmutableList());
        return withDeletes(table, snapshot, () -> outlines.find(table, manifests, files -> matches.test(files) && byMetrics.test(files.bounds()), isWanted));
    }

    /**
     * Whether the snapshot has few enough files to remember them all.
     */
    public static boolean isListedWhole(BaseTable table, long snapshotId)
    {
        return Snapshots.total(Snapshots.require(table, snapshotId), TOTAL_DATA_FILES_PROP).orElse(Long.MAX_VALUE) <= MAX_UNFILTERED_FILES;
    }

    /**
     * Some files of a snapshot, from a manifest that is likely to stay.
     */
    public List<DataFile> sample(BaseTable table, long snapshotId)
    {
        return Snapshots.require(table, snapshotId).dataManifests(table.io()).reversed().stream()
                .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
                .findFirst()
                .map(manifest -> outlines.sample(table, manifest))
                .orElse(ImmutableList.of());
    }

    public FileTotals totals(BaseTable table, long snapshotId, Expression filter)
    {
        Snapshot snapshot = Snapshots.require(table, snapshotId);
        OptionalLong files = Snapshots.total(snapshot, TOTAL_DATA_FILES_PROP);
        OptionalLong bytes = Snapshots.total(snapshot, TOTAL_FILE_SIZE_PROP);
        if (filter.op() == Expression.Operation.TRUE && !isListedWhole(table, snapshotId) && files.isPresent() && bytes.isPresent()) {
            long deleteBytes = deletes(table, snapshot.deleteManifests(table.io())).stream().mapToLong(ScanTaskUtil::contentSizeInBytes).sum();
            return new FileTotals(files.orElseThrow(), bytes.orElseThrow() - deleteBytes);
        }
        return FileTotals.of(matching(table, snapshotId, filter).stream().map(LiveFile::data));
    }

    Differing differing(BaseTable table, Snapshot from, Snapshot to)
    {
        List<ManifestFile> removed = Manifests.without(from.dataManifests(table.io()), to.dataManifests(table.io()));
        List<ManifestFile> added = Manifests.without(to.dataManifests(table.io()), from.dataManifests(table.io()));
        List<ManifestFile> removedDeletes = Manifests.without(from.deleteManifests(table.io()), to.deleteManifests(table.io()));
        List<ManifestFile> addedDeletes = Manifests.without(to.deleteManifests(table.io()), from.deleteManifests(table.io()));
        if (!isListedWhole(table, from.snapshotId()) || !isListedWhole(table, to.snapshotId())) {
            return differingOfMany(table, from, to, removed, added, new ChangedDeletes(table, deletes(table, removedDeletes), deletes(table, addedDeletes)));
        }
        if (!removedDeletes.isEmpty() || !addedDeletes.isEmpty()) {
            return new Differing(all(table, from.snapshotId()), all(table, to.snapshotId()));
        }
        // Under the same deletes, a manifest that both snapshots have holds the same rows in both
        Supplier<List<DataFile>> before = dataManifests.liveFiles(table, removed);
        Supplier<List<DataFile>> after = dataManifests.liveFiles(table, added);
        return new Differing(
                removed.isEmpty() ? ImmutableList.of() : withDeletes(table, from, before),
                added.isEmpty() ? ImmutableList.of() : withDeletes(table, to, after));
    }

    /**
     * Finds the paths of the files that may differ, and then lists both snapshots by path, so that no file is missed in just one.
     * A commit that merges manifests replaces them all, though few of their entries differ.
     */
    private Differing differingOfMany(BaseTable table, Snapshot from, Snapshot to, List<ManifestFile> removed, List<ManifestFile> added, ChangedDeletes deletes)
    {
        List<ManifestFile> shared = Manifests.without(from.dataManifests(table.io()), removed).stream().filter(deletes::mayApplyTo).collect(toImmutableList());
        Set<Integer> paths = differingPaths(fingerprints(table, removed), fingerprints(table, added));
        List<ManifestFile> manifests = Stream.of(removed, added, shared).flatMap(List::stream).collect(toImmutableList());
        outlines.find(table, manifests, deletes::mayApplyTo, deletes::appliesTo)
                .forEach(file -> paths.add(Stretch.pathHash(file.location())));
        return new Differing(byPath(table, from, Iterables.concat(removed, shared), paths), byPath(table, to, Iterables.concat(added, shared), paths));
    }

    private List<LiveFile> byPath(BaseTable table, Snapshot snapshot, Iterable<ManifestFile> manifests, Set<Integer> paths)
    {
        Predicate<DataFile> hasPath = file -> paths.contains(Stretch.pathHash(file.location()));
        List<DataFile> files = outlines.find(table, ImmutableList.copyOf(manifests), stretch -> stretch.mayHavePath(paths), hasPath);
        return files.isEmpty() ? ImmutableList.of() : withDeletes(table, snapshot, () -> files);
    }

    private long[] fingerprints(BaseTable table, List<ManifestFile> manifests)
    {
        return outlines.stretches(table, manifests).stream().flatMapToLong(Stretch::fingerprints).sorted().toArray();
    }

    // Of two ascending lists of fingerprints
    private static Set<Integer> differingPaths(long[] first, long[] second)
    {
        Set<Integer> paths = new HashSet<>();
        int i = 0;
        int j = 0;
        while (i < first.length || j < second.length) {
            if (j == second.length || (i < first.length && first[i] < second[j])) {
                paths.add(Stretch.pathHash(first[i++]));
            }
            else if (i == first.length || second[j] < first[i]) {
                paths.add(Stretch.pathHash(second[j++]));
            }
            else {
                i++;
                j++;
            }
        }
        return paths;
    }

    private List<LiveFile> withDeletes(BaseTable table, Snapshot snapshot, Supplier<List<DataFile>> files)
    {
        OpenIvmDeleteIndex deletes = new OpenIvmDeleteIndex(table, deletes(table, snapshot.deleteManifests(table.io())));
        return files.get().stream()
                .map(file -> new LiveFile(file, deletes.deletesOf(file)))
                .sorted(comparing(file -> file.data().location()))
                .collect(toImmutableList());
    }

    private List<DeleteFile> deletes(BaseTable table, List<ManifestFile> manifests)
    {
        return deleteManifests.liveFiles(table, manifests.stream().distinct().toList()).get();
    }
}
