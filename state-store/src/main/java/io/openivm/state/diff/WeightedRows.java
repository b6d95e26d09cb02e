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
import org.apache.iceberg.DeleteFile;

import java.util.List;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/**
 * Some rows of one data file, all with the same weight: those that are live in one snapshot and, if
 * there are {@code selectors}, that one of these deletes.
 *
 * @param snapshotId the snapshot that {@code file} is from
 */
public record WeightedRows(LiveFile file, long snapshotId, List<DeleteFile> selectors, int weight)
{
    public WeightedRows
    {
        requireNonNull(file, "file is null");
        selectors = ImmutableList.copyOf(selectors);
        checkArgument(weight == 1 || weight == -1, "weight is not 1 or -1");
    }

    public static WeightedRows allOf(LiveFile file, long snapshotId, int weight)
    {
        return new WeightedRows(file, snapshotId, ImmutableList.of(), weight);
    }
}
