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
package io.trino.plugin.openivm.write;

import com.google.common.collect.ImmutableList;
import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.plugin.openivm.handle.PartitionValue;

import java.util.List;

import static io.airlift.json.JsonCodec.jsonCodec;
import static java.util.Objects.requireNonNull;

/**
 * A data file, as a worker reports it to the coordinator.
 *
 * @param description as Trino's writer gave it, which knows nothing of the partition
 */
public record WrittenFile(List<PartitionValue> partition, String description)
{
    private static final JsonCodec<WrittenFile> CODEC = jsonCodec(WrittenFile.class);

    public WrittenFile
    {
        partition = ImmutableList.copyOf(partition);
        requireNonNull(description, "description is null");
    }

    static WrittenFile fromFragment(Slice fragment)
    {
        return CODEC.fromJson(fragment.getBytes());
    }

    Slice toFragment()
    {
        return Slices.wrappedBuffer(CODEC.toJsonBytes(this));
    }
}
