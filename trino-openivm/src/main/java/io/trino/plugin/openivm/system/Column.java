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
package io.trino.plugin.openivm.system;

import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapValueBuilder;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * A column of a system table, and how to get its value from a row.
 *
 * @param value gives the type's native value, or null
 */
record Column<R>(String name, Type type, Function<R, Object> value)
{
    static <R> Column<R> text(String name, Function<R, String> value)
    {
        return optionalText(name, value.andThen(Optional::of));
    }

    static <R> Column<R> optionalText(String name, Function<R, Optional<String>> value)
    {
        return new Column<>(name, VARCHAR, row -> value.apply(row).map(text -> utf8Slice(text)).orElse(null));
    }

    static <R> Column<R> texts(String name, Function<R, List<String>> value)
    {
        return new Column<>(name, new ArrayType(VARCHAR), row -> {
            List<String> texts = value.apply(row);
            BlockBuilder builder = VARCHAR.createBlockBuilder(null, texts.size());
            texts.forEach(text -> VARCHAR.writeString(builder, text));
            return builder.build();
        });
    }

    static <R> Column<R> counts(String name, TypeManager types, Function<R, Map<String, Long>> value)
    {
        MapType type = new MapType(VARCHAR, BIGINT, types.getTypeOperators());
        return new Column<>(name, type, row -> {
            Map<String, Long> counts = value.apply(row);
            return MapValueBuilder.buildMapValue(type, counts.size(), (keys, values) -> counts.forEach((key, count) -> {
                VARCHAR.writeString(keys, key);
                BIGINT.writeLong(values, count);
            }));
        });
    }

    static <R> Column<R> number(String name, Function<R, Optional<Long>> value)
    {
        return new Column<>(name, BIGINT, row -> value.apply(row).orElse(null));
    }

    static <R> Column<R> fraction(String name, Function<R, Optional<Double>> value)
    {
        return new Column<>(name, DOUBLE, row -> value.apply(row).orElse(null));
    }

    static <R> Column<R> flag(String name, Function<R, Optional<Boolean>> value)
    {
        return new Column<>(name, BOOLEAN, row -> value.apply(row).orElse(null));
    }

    static <R> Column<R> time(String name, Function<R, Optional<Instant>> value)
    {
        return new Column<>(name, TIMESTAMP_TZ_MILLIS, row -> value.apply(row).map(time -> packDateTimeWithZone(time.toEpochMilli(), UTC_KEY)).orElse(null));
    }

    static <R> Column<R> interval(String name, TypeManager types, Function<R, Optional<Duration>> value)
    {
        return new Column<>(name, types.fromSqlType(StandardTypes.INTERVAL_DAY_TO_SECOND), row -> value.apply(row).map(Duration::toMillis).orElse(null));
    }
}
