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
import com.google.common.collect.Multimaps;
import io.trino.plugin.openivm.engine.FileRange;
import io.trino.plugin.openivm.index.Index.CopiedFile;
import io.trino.plugin.openivm.index.Index.Piece;
import io.trino.plugin.openivm.keyfilter.KeySet;
import io.trino.plugin.openivm.scan.IndexSplit;
import io.trino.plugin.openivm.scan.Positions;
import io.trino.plugin.openivm.scan.StorageSplit;
import io.trino.spi.connector.ConnectorSplit;
import org.apache.iceberg.FileContent;
import org.roaringbitmap.RoaringBitmap;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * The splits of a lookup with an index in place of the files that it has copied. The scan's own deletes apply to the copies.
 * The files that the index lacks are read as they are, and so are any rows that it left out as deleted and the scan has.
 *
 * @param uncopied the splits of the files that it lacks
 */
record Substitution(List<ConnectorSplit> splits, List<StorageSplit> uncopied)
{
    // Every piece takes all of them along
    private static final int MAX_SENT_DELETES = 20_000;

    /**
     * Empty if the index would not be much quicker.
     */
    static Optional<Substitution> of(StoredIndex stored, Lookup lookup, List<StorageSplit> direct)
    {
        Index index = stored.index();
        Map<String, List<StorageSplit>> byPath = new LinkedHashMap<>(Multimaps.asMap(Multimaps.index(direct, split -> split.file().path())));
        List<ConnectorSplit> splits = new ArrayList<>();
        RoaringBitmap wanted = new RoaringBitmap();
        Map<Integer, List<StorageSplit>> withDeletes = new HashMap<>();
        long sparedRows = 0;
        for (int ordinal = 0; ordinal < index.files().size(); ordinal++) {
            CopiedFile copied = index.files().get(ordinal);
            List<StorageSplit> ofFile = byPath.getOrDefault(copied.path(), ImmutableList.of());
            // A table may have one file twice
            if (filesOf(ofFile).size() == 1 && copied.isReadAs(ofFile.getFirst())) {
                byPath.remove(copied.path());
                wanted.add(ordinal);
                sparedRows += Demand.rowsOf(filesOf(ofFile));
                copied.omitted().ifPresent(rows -> ofFile.forEach(split -> splits.add(split.withOnly(rows))));
                if (!ofFile.getFirst().deletes().isEmpty()) {
                    withDeletes.put(ordinal, toFindDeletes(ofFile));
                }
            }
        }

        KeySet keys = lookup.keys();
        List<Piece> pieces = index.pieces().stream().filter(piece -> keys.overlaps(piece.keys())).collect(toImmutableList());
        long deletes = withDeletes.values().stream().flatMap(List::stream).mapToLong(split -> split.deletes().size()).sum();
        if (wanted.isEmpty() || rowsRead(pieces, lookup) * Lookup.MIN_GAIN > sparedRows || deletes * pieces.size() > MAX_SENT_DELETES) {
            return Optional.empty();
        }
        Positions files = Positions.of(wanted);
        for (Piece piece : pieces) {
            FileRange file = FileRange.ofParquet(stored.directory().appendPath(piece.name()).toString(), piece.size(), piece.rows());
            splits.add(new IndexSplit(file, index.schemaJson(), files, withDeletes));
        }
        List<StorageSplit> uncopied = byPath.values().stream().flatMap(List::stream).collect(toImmutableList());
        splits.addAll(uncopied);
        return Optional.of(new Substitution(splits, uncopied));
    }

    static List<FileRange> filesOf(List<StorageSplit> splits)
    {
        return splits.stream().map(StorageSplit::file).filter(file -> file.start() == 0).collect(toImmutableList());
    }

    // Equality deletes are found range by range, and others for the whole file
    private static List<StorageSplit> toFindDeletes(List<StorageSplit> ofFile)
    {
        boolean byKey = ofFile.getFirst().deletes().stream().anyMatch(delete -> delete.content() == FileContent.EQUALITY_DELETES);
        return byKey ? ofFile : ofFile.subList(0, 1);
    }

    private static long rowsRead(List<Piece> pieces, Lookup lookup)
    {
        long ofOneKey = pieces.stream().filter(piece -> piece.low().equals(piece.high())).mapToLong(Piece::rows).sum();
        return Math.min(pieces.stream().mapToLong(Piece::rows).sum(), ofOneKey + lookup.leastRowsInIndex());
    }
}
