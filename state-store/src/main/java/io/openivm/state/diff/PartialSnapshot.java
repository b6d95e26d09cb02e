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
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.FileIO;

import java.util.List;
import java.util.Map;

/**
 * A snapshot with only some of its data manifests, through which Iceberg matches delete files to the data files in those.
 */
record PartialSnapshot(Snapshot snapshot, List<ManifestFile> manifests)
        implements Snapshot
{
    /**
     * Scans under the table's current schema, which a scan of a snapshot by its id does not.
     */
    TableScan newScan(BaseTable table)
    {
        return new BaseTable(table.operations(), table.name(), _ -> {})
        {
            @Override
            public Snapshot currentSnapshot()
            {
                return PartialSnapshot.this;
            }
        }.newScan();
    }

    @Override
    public List<ManifestFile> dataManifests(FileIO io)
    {
        return manifests;
    }

    @Override
    public List<ManifestFile> deleteManifests(FileIO io)
    {
        return snapshot.deleteManifests(io);
    }

    @Override
    public List<ManifestFile> allManifests(FileIO io)
    {
        return ImmutableList.copyOf(Iterables.concat(dataManifests(io), deleteManifests(io)));
    }

    @Override
    public long sequenceNumber()
    {
        return snapshot.sequenceNumber();
    }

    @Override
    public long snapshotId()
    {
        return snapshot.snapshotId();
    }

    @Override
    public Long parentId()
    {
        return snapshot.parentId();
    }

    @Override
    public long timestampMillis()
    {
        return snapshot.timestampMillis();
    }

    @Override
    public String operation()
    {
        return snapshot.operation();
    }

    @Override
    public Map<String, String> summary()
    {
        return snapshot.summary();
    }

    @Override
    public String manifestListLocation()
    {
        return snapshot.manifestListLocation();
    }

    @Deprecated
    @Override
    public Iterable<DataFile> addedDataFiles(FileIO io)
    {
        throw new UnsupportedOperationException();
    }

    @Deprecated
    @Override
    public Iterable<DataFile> removedDataFiles(FileIO io)
    {
        throw new UnsupportedOperationException();
    }
}
