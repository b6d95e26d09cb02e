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
package io.openivm.state.commit;

import org.apache.iceberg.BaseRowDelta;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RollingManifestWriter;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;

/**
 * Writes its manifests on the committing thread. Iceberg would hand even one to its pool, and then look for the result every 10 ms.
 * All added files take the sequence number of the commit.
 */
final class InlineRowDelta
        extends BaseRowDelta
{
    InlineRowDelta(BaseTable table)
    {
        super(table.name(), table.operations());
        reportWith(table.reporter());
    }

    @Override
    protected List<ManifestFile> writeDataManifests(Collection<DataFile> files, Long sequenceNumber, PartitionSpec spec)
    {
        return write(files, newRollingManifestWriter(spec));
    }

    @Override
    protected List<ManifestFile> writeDeleteManifests(Collection<DeleteFile> files, PartitionSpec spec)
    {
        return write(files, newRollingDeleteManifestWriter(spec));
    }

    private static <F extends ContentFile<F>> List<ManifestFile> write(Collection<F> files, RollingManifestWriter<F> writer)
    {
        try (writer) {
            files.forEach(writer::add);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return writer.toManifestFiles();
    }
}
