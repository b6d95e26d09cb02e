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

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Range;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.NestedField;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * What a manifest says of the values in a file.
 */
public final class FileMetrics
{
    private static final Set<TypeID> STORED_AS_INTEGERS = ImmutableSet.of(TypeID.INTEGER, TypeID.LONG, TypeID.DATE, TypeID.TIMESTAMP, TypeID.TIMESTAMP_NANO);

    private FileMetrics() {}

    /**
     * @param metrics null where the writer kept none
     */
    public static <T> Optional<T> of(Map<Integer, T> metrics, int fieldId)
    {
        return Optional.ofNullable(metrics).map(byField -> byField.get(fieldId));
    }

    /**
     * All numbers, unless the field is an integer or a time, and the file has its bounds.
     */
    public static Range<Long> rangeOfNumbers(DataFile file, NestedField field)
    {
        Function<Map<Integer, ByteBuffer>, Optional<Long>> bound = bounds -> of(bounds, field.fieldId())
                .filter(_ -> STORED_AS_INTEGERS.contains(field.type().typeId()))
                .map(bytes -> Conversions.fromByteBuffer(LongType.get(), bytes));
        return bound.apply(file.lowerBounds())
                .flatMap(lower -> bound.apply(file.upperBounds()).filter(upper -> lower <= upper).map(upper -> Range.closed(lower, upper)))
                .orElse(Range.all());
    }

    // Some writers leave a NULL struct out of both counts of its fields
    public static boolean hasNoNulls(DataFile file, int fieldId)
    {
        return of(file.nullValueCounts(), fieldId).equals(Optional.of(0L)) && of(file.valueCounts(), fieldId).equals(Optional.of(file.recordCount()));
    }

    static boolean hasOnlyNulls(DataFile file, int fieldId)
    {
        Optional<Long> all = Optional.of(file.recordCount());
        return of(file.nullValueCounts(), fieldId).equals(all) && of(file.valueCounts(), fieldId).equals(all);
    }
}
