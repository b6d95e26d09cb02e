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
import com.google.common.collect.Iterators;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds files in tables that have too many to hold. A manifest is read once, to outline it as a few stretches of entries,
 * and again only for the stretches that a search cannot rule out.
 */
final class ManifestOutlines
{
    private static final int STRETCH_FILES = 1000;

    private final MetadataCache<String, List<Stretch>> outlines = new MetadataCache<>(outline -> outline.stream().mapToLong(Stretch::estimatedBytes).sum());
    private final MetadataCache<Place, List<DataFile>> entries = new MetadataCache<>(files -> files.stream().mapToLong(MetadataCache::bytesOf).sum());

    private record Place(String manifest, int stretch) {}

    private interface StretchVisitor
    {
        void visit(int stretch, List<DataFile> files);
    }

    /**
     * Both tests are run on several threads.
     *
     * @param mayHave must hold for the stretch of every wanted file
     */
    List<DataFile> find(BaseTable table, List<ManifestFile> manifests, Predicate<Stretch> mayHave, Predicate<DataFile> isWanted)
    {
        return Manifests.atOnce(manifests, manifest -> {
            List<DataFile> found = new ArrayList<>();
            search(table, manifest, mayHave, files -> files.stream().filter(isWanted).forEach(found::add));
            return found;
        }).get();
    }

    List<Stretch> stretches(BaseTable table, List<ManifestFile> manifests)
    {
        return Manifests.atOnce(manifests, manifest -> search(table, manifest, _ -> false, _ -> {})).get();
    }

    /**
     * The first files of a manifest.
     */
    List<DataFile> sample(BaseTable table, ManifestFile manifest)
    {
        return entries.get(table, new Place(Manifests.identity(manifest), 0), () -> {
            List<DataFile> first = new ArrayList<>();
            read(table, manifest, 1, (_, files) -> first.addAll(files));
            return ImmutableList.copyOf(first);
        });
    }

    private List<Stretch> search(BaseTable table, ManifestFile manifest, Predicate<Stretch> mayHave, Consumer<List<DataFile>> candidates)
    {
        String name = Manifests.identity(manifest);
        Optional<List<Stretch>> known = outlines.find(table, name);
        if (known.isEmpty()) {
            return outline(table, manifest, mayHave, candidates);
        }
        List<Stretch> outline = known.orElseThrow();
        BitSet missing = new BitSet();
        IntStream.range(0, outline.size())
                .filter(stretch -> mayHave.test(outline.get(stretch)))
                .forEach(stretch -> entries.find(table, new Place(name, stretch)).ifPresentOrElse(candidates, () -> missing.set(stretch)));
        if (!missing.isEmpty()) {
            read(table, manifest, missing.length(), (stretch, files) -> {
                if (missing.get(stretch)) {
                    entries.put(table, new Place(name, stretch), files);
                    candidates.accept(files);
                }
            });
        }
        return outline;
    }

    private List<Stretch> outline(BaseTable table, ManifestFile manifest, Predicate<Stretch> mayHave, Consumer<List<DataFile>> candidates)
    {
        String name = Manifests.identity(manifest);
        Map<Integer, Comparator<ByteBuffer>> orders = Stretch.orders(table);
        List<Stretch> outline = new ArrayList<>();
        read(table, manifest, Integer.MAX_VALUE, (stretch, files) -> {
            outline.add(new Stretch(table, orders, files));
            boolean isCandidate = mayHave.test(outline.getLast());
            if (isCandidate) {
                candidates.accept(files);
            }
            // The files of a small commit are wanted next
            if (isCandidate || (stretch == 0 && files.size() < STRETCH_FILES)) {
                entries.put(table, new Place(name, stretch), files);
            }
        });
        outlines.put(table, name, ImmutableList.copyOf(outline));
        return outline;
    }

    private static void read(BaseTable table, ManifestFile manifest, int stretches, StretchVisitor visitor)
    {
        try (ManifestReader<DataFile> reader = ManifestFiles.read(manifest, table.io(), table.specs())) {
            Iterator<List<DataFile>> files = Iterators.partition(reader.iterator(), STRETCH_FILES);
            for (int stretch = 0; stretch < stretches && files.hasNext(); stretch++) {
                visitor.visit(stretch, ImmutableList.copyOf(files.next()));
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
