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

import org.apache.iceberg.DataFile;

import java.util.Map;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

public record FileTotals(long files, long bytes)
{
    public static FileTotals of(Stream<DataFile> files)
    {
        Map<String, Long> sizes = files.collect(toImmutableMap(DataFile::location, DataFile::fileSizeInBytes, (first, _) -> first));
        return new FileTotals(sizes.size(), sizes.values().stream().mapToLong(Long::longValue).sum());
    }
}
