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

import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.OpenIvmDeleteIndex;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.ManifestFileUtil;
import org.apache.iceberg.util.PartitionSet;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.collect.ImmutableSetMultimap.toImmutableSetMultimap;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

/**
 * The delete files that only one of two snapshots has, and where the data files that they apply to may be.
 */
final class ChangedDeletes
{
    private final Table table;
    private final boolean mayApplyAnywhere;
    private final SetMultimap<Integer, StructLike> partitionsBySpec;
    private final OpenIvmDeleteIndex index;
    private final Set<Integer> namedPaths;
    private final List<DeleteFile> ofManyFiles;
    private final boolean hasGlobalDeletes;
    private final PartitionSet partitions;
    private final Map<Integer, Comparator<ByteBuffer>> orders;

    ChangedDeletes(Table table, List<DeleteFile> before, List<DeleteFile> after)
    {
        this.table = requireNonNull(table, "table is null");
        Set<String> changed = Sets.symmetricDifference(identities(before), identities(after));
        List<DeleteFile> deletes = Stream.concat(before.stream(), after.stream()).filter(delete -> changed.contains(identity(delete))).toList();
        mayApplyAnywhere = deletes.stream().map(DeleteFile::specId).distinct().anyMatch(spec -> !FileFilter.prunesManifests(table, spec));
        partitionsBySpec = deletes.stream().collect(toImmutableSetMultimap(DeleteFile::specId, DeleteFile::partition));
        Map<Boolean, List<DeleteFile>> byScope = deletes.stream().collect(partitioningBy(ContentFileUtil::isFileScoped));
        namedPaths = byScope.get(true).stream().map(ContentFileUtil::referencedDataFileLocation).map(Stretch::pathHash).collect(toImmutableSet());
        ofManyFiles = byScope.get(false);
        // An index takes only one deletion vector for a data file
        index = new OpenIvmDeleteIndex(table, ofManyFiles);
        orders = Stretch.orders(table);
        hasGlobalDeletes = ofManyFiles.stream().anyMatch(delete -> table.specs().get(delete.specId()).isUnpartitioned());
        partitions = PartitionSet.create(table.specs());
        ofManyFiles.forEach(delete -> partitions.add(delete.specId(), delete.partition()));
    }

    boolean mayApplyTo(ManifestFile manifest)
    {
        Set<StructLike> places = partitionsBySpec.get(manifest.partitionSpecId());
        return mayApplyAnywhere || (!places.isEmpty() && ManifestFileUtil.canContainAny(manifest, places, table.specs()::get));
    }

    boolean mayApplyTo(Stretch stretch)
    {
        return stretch.mayHavePath(namedPaths)
                || (ofManyFiles.stream().anyMatch(delete -> mayHaveKeys(stretch.bounds(), delete)) && stretch.mayHavePartition(this::isInScope));
    }

    /**
     * True also of a few other files.
     */
    boolean appliesTo(DataFile file)
    {
        return namedPaths.contains(Stretch.pathHash(file.location())) || !index.deletesOf(file).isEmpty();
    }

    private boolean isInScope(DataFile file)
    {
        return hasGlobalDeletes || partitions.contains(file.specId(), file.partition());
    }

    private boolean mayHaveKeys(DataFile data, DeleteFile delete)
    {
        return delete.content() != FileContent.EQUALITY_DELETES || delete.equalityFieldIds().stream()
                .filter(field -> orders.containsKey(field) && FileMetrics.of(delete.nullValueCounts(), field).equals(Optional.of(0L)))
                .noneMatch(field -> isBelow(data, delete, field) || isBelow(delete, data, field));
    }

    private boolean isBelow(ContentFile<?> lower, ContentFile<?> higher, int field)
    {
        return FileMetrics.of(lower.upperBounds(), field)
                .flatMap(end -> FileMetrics.of(higher.lowerBounds(), field).filter(start -> orders.get(field).compare(end, start) < 0))
                .isPresent();
    }

    private static Set<String> identities(List<DeleteFile> deletes)
    {
        return deletes.stream().map(ChangedDeletes::identity).collect(toImmutableSet());
    }

    private static String identity(DeleteFile delete)
    {
        return LiveFile.identity(delete) + "@" + delete.dataSequenceNumber();
    }
}
