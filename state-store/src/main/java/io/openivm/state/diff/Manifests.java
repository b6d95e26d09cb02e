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

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.util.ThreadPools;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.supplyAsync;

/**
 * Reads manifests of one kind, and remembers them: a snapshot shares most of its manifests with its parent.
 */
final class Manifests<F extends ContentFile<F>>
{
    private final MetadataCache<String, List<F>> cache = new MetadataCache<>(files -> files.stream().mapToLong(MetadataCache::bytesOf).sum());
    private final BiFunction<BaseTable, ManifestFile, ManifestReader<F>> opener;

    private Manifests(BiFunction<BaseTable, ManifestFile, ManifestReader<F>> opener)
    {
        this.opener = requireNonNull(opener, "opener is null");
    }

    static Manifests<DataFile> ofData()
    {
        return new Manifests<>((table, manifest) -> ManifestFiles.read(manifest, table.io(), table.specs()));
    }

    static Manifests<DeleteFile> ofDeletes()
    {
        return new Manifests<>((table, manifest) -> ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs()));
    }

    // The files of a manifest inherit its sequence number, which decides the deletes that apply to them
    static String identity(ManifestFile manifest)
    {
        return manifest.path() + "@" + manifest.sequenceNumber();
    }

    /**
     * Those of the first list that the second lacks, or has fewer times.
     */
    static List<ManifestFile> without(List<ManifestFile> manifests, List<ManifestFile> others)
    {
        Multiset<String> unmatched = HashMultiset.create(Lists.transform(others, Manifests::identity));
        return manifests.stream().filter(manifest -> !unmatched.remove(identity(manifest))).collect(toImmutableList());
    }

    /**
     * Starts to read all of the manifests. The result waits for them.
     */
    static <T> Supplier<List<T>> atOnce(List<ManifestFile> manifests, Function<ManifestFile, List<T>> read)
    {
        List<CompletableFuture<List<T>>> reads = manifests.stream()
                .map(manifest -> supplyAsync(() -> read.apply(manifest), ThreadPools.getWorkerPool()))
                .collect(toImmutableList());
        return () -> {
            try {
                return reads.stream().flatMap(files -> files.join().stream()).collect(toImmutableList());
            }
            catch (CompletionException e) {
                throwIfUnchecked(e.getCause());
                throw e;
            }
        };
    }

    Supplier<List<F>> liveFiles(BaseTable table, List<ManifestFile> manifests)
    {
        return atOnce(manifests, manifest -> cache.get(table, identity(manifest), () -> read(table, manifest)));
    }

    private List<F> read(BaseTable table, ManifestFile manifest)
    {
        try (ManifestReader<F> reader = opener.apply(table, manifest)) {
            return ImmutableList.copyOf(reader);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
