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
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;

import java.util.List;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * A data file of a snapshot, with the delete files that apply to it there.
 */
public record LiveFile(DataFile data, List<DeleteFile> deletes)
{
    static final long ASSUMED_ROW_BYTES = 20;

    public LiveFile
    {
        requireNonNull(data, "data is null");
        deletes = ImmutableList.copyOf(deletes);
    }

    /**
     * The delete files that apply here and not in the other snapshot.
     */
    List<DeleteFile> deletesNotIn(LiveFile other)
    {
        Set<String> others = other.deletes().stream().map(LiveFile::identity).collect(toImmutableSet());
        return deletes.stream()
                .filter(delete -> !others.contains(identity(delete)))
                .collect(toImmutableList());
    }

    /**
     * How many rows are deleted by position, as far as the metadata tells.
     */
    public long knownDeletedRows()
    {
        return min(estimatedRows(), deletes.stream().filter(ContentFileUtil::isFileScoped).mapToLong(DeleteFile::recordCount).sum());
    }

    /**
     * An upper bound on its rows, deleted ones included. Old releases of Iceberg imported Avro files with a count of -1.
     */
    public long maxRows()
    {
        return data.recordCount() < 0 ? Integer.MAX_VALUE : data.recordCount();
    }

    long estimatedRows()
    {
        return data.recordCount() < 0 ? 1 + data.fileSizeInBytes() / ASSUMED_ROW_BYTES : data.recordCount();
    }

    // Deletion vectors share files
    static String identity(DeleteFile delete)
    {
        return delete.location() + "@" + delete.contentOffset();
    }
}
