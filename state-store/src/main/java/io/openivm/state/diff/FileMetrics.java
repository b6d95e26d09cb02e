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
import java.util.Optional;

final class FileMetrics
{
    private FileMetrics() {}

    /**
     * @param metrics null where the writer kept none
     */
    static <T> Optional<T> of(Map<Integer, T> metrics, int fieldId)
    {
        return Optional.ofNullable(metrics).map(byField -> byField.get(fieldId));
    }

    static boolean hasOnlyNulls(DataFile file, int fieldId)
    {
        Optional<Long> all = Optional.of(file.recordCount());
        return of(file.nullValueCounts(), fieldId).equals(all) && of(file.valueCounts(), fieldId).equals(all);
    }
}
