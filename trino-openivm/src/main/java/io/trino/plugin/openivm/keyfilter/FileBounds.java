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
package io.trino.plugin.openivm.keyfilter;

import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;

import java.nio.ByteBuffer;
import java.util.Optional;

import static io.trino.plugin.openivm.engine.IcebergValues.convertIcebergValueToTrino;
import static io.trino.spi.type.IntegerType.INTEGER;

/**
 * Prunes a file by a domain of any number of values, where Iceberg gives up on a long list: the changed keys often lie at both ends of a table.
 */
public final class FileBounds
{
    private FileBounds() {}

    public static boolean mayMatch(DataFile file, Schema schema, TupleDomain<FileColumn> predicate)
    {
        if (file.lowerBounds() == null || file.upperBounds() == null) {
            return true;
        }
        return predicate.getDomains().orElseThrow().entrySet().stream()
                .allMatch(entry -> mayMatch(file, schema.findType(entry.getKey().id()), entry.getKey(), entry.getValue()));
    }

    private static boolean mayMatch(DataFile file, org.apache.iceberg.types.Type type, FileColumn column, Domain domain)
    {
        ByteBuffer lower = file.lowerBounds().get(column.id());
        ByteBuffer upper = file.upperBounds().get(column.id());
        boolean hasExactOrder = switch (type.typeId()) {
            case INTEGER, LONG, DATE, DECIMAL, STRING, TIMESTAMP -> true;
            default -> false;
        };
        if (lower == null || upper == null || !hasExactOrder || domain.isNullAllowed()) {
            return true;
        }
        Optional<Range> bounds = Range.greaterThanOrEqual(column.type(), convertIcebergValueToTrino(type, Conversions.fromByteBuffer(type, lower)))
                .intersect(Range.lessThanOrEqual(column.type(), convertIcebergValueToTrino(type, Conversions.fromByteBuffer(type, upper))));
        return bounds.isEmpty() || domain.getValues().overlaps(ValueSet.ofRanges(bounds.orElseThrow()));
    }
}
