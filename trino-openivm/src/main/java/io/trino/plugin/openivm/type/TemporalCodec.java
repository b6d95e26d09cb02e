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
package io.trino.plugin.openivm.type;

import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.LongTimeWithTimeZone;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimeWithTimeZoneType;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

import java.time.Instant;

import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.DateTimeEncoding.packTimeWithTimeZone;
import static io.trino.spi.type.DateTimeEncoding.unpackMillisUtc;
import static io.trino.spi.type.DateTimeEncoding.unpackOffsetMinutes;
import static io.trino.spi.type.DateTimeEncoding.unpackTimeNanos;
import static io.trino.spi.type.DateTimeEncoding.unpackZoneKey;
import static io.trino.spi.type.TimeType.TIME_MICROS;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimeZoneKey.getTimeZoneKey;
import static io.trino.spi.type.TimeZoneKey.getTimeZoneKeyForOffset;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_NANOSECOND;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;
import static java.lang.Math.toIntExact;

/**
 * Stores a time or timestamp as the value that Iceberg can hold, and the rest: its zone and picoseconds, as text.
 */
record TemporalCodec(Type type)
        implements TypeCodec
{
    private static final char SEPARATOR = ';';

    @Override
    public org.apache.iceberg.types.Type storageType(TypeUtil.NextID ids)
    {
        org.apache.iceberg.types.Type value = switch (type) {
            case TimestampWithTimeZoneType _ -> Types.TimestampType.withZone();
            case TimestampType _ -> Types.TimestampType.withoutZone();
            default -> Types.TimeType.get();
        };
        return Types.StructType.of(
                Types.NestedField.optional(ids.get(), "value", value),
                Types.NestedField.optional(ids.get(), "rest", Types.StringType.get()));
    }

    @Override
    public void encodeValue(Block block, int position, BlockBuilder stored)
    {
        ((RowBlockBuilder) stored).buildEntry(fields -> encodeParts(block, position, fields.get(0), fields.get(1)));
    }

    @Override
    public void decodeValue(Block stored, int position, BlockBuilder builder)
    {
        SqlRow row = RowCodec.row(stored, position);
        decodeParts(row.getRawFieldBlock(0), row.getRawFieldBlock(1), row.getRawIndex(), builder);
    }

    Type valueType()
    {
        return switch (type) {
            case TimestampWithTimeZoneType _ -> TIMESTAMP_TZ_MICROS;
            case TimestampType _ -> TIMESTAMP_MICROS;
            default -> TIME_MICROS;
        };
    }

    /**
     * The stored value of a native value, which is rounded down.
     */
    Object storedValue(Object value)
    {
        return fromMicros(split(value).micros());
    }

    void encodeParts(Block block, int position, BlockBuilder values, BlockBuilder rests)
    {
        if (block.isNull(position)) {
            values.appendNull();
            rests.appendNull();
            return;
        }
        Parts parts = split(readNativeValue(type, block, position));
        writeNativeValue(valueType(), values, fromMicros(parts.micros()));
        if (parts.picos() != 0) {
            VARCHAR.writeString(rests, parts.zone().getId() + SEPARATOR + parts.picos());
        }
        else if (!parts.zone().equals(UTC_KEY)) {
            VARCHAR.writeString(rests, parts.zone().getId());
        }
        else {
            rests.appendNull();
        }
    }

    void decodeParts(Block values, Block rests, int position, BlockBuilder builder)
    {
        if (values.isNull(position)) {
            builder.appendNull();
            return;
        }
        TimeZoneKey zone = UTC_KEY;
        int picos = 0;
        if (!rests.isNull(position)) {
            String rest = VARCHAR.getSlice(rests, position).toStringUtf8();
            int separator = rest.indexOf(SEPARATOR);
            zone = getTimeZoneKey(separator < 0 ? rest : rest.substring(0, separator));
            picos = separator < 0 ? 0 : Integer.parseInt(rest.substring(separator + 1));
        }
        long micros = switch (valueType()) {
            case TimestampWithTimeZoneType stored -> split((LongTimestampWithTimeZone) stored.getObject(values, position)).micros();
            case TimestampType stored -> stored.getLong(values, position);
            default -> TIME_MICROS.getLong(values, position) / PICOSECONDS_PER_MICROSECOND;
        };
        writeNativeValue(type, builder, join(new Parts(micros, picos, zone)));
    }

    private Object fromMicros(long micros)
    {
        return switch (type) {
            case TimestampWithTimeZoneType _ -> toZonedTimestamp(new Parts(micros, 0, UTC_KEY));
            case TimestampType _ -> micros;
            default -> micros * PICOSECONDS_PER_MICROSECOND;
        };
    }

    private Parts split(Object value)
    {
        return switch (value) {
            case LongTimestampWithTimeZone timestamp -> split(timestamp);
            case LongTimestamp timestamp -> new Parts(timestamp.getEpochMicros(), timestamp.getPicosOfMicro(), UTC_KEY);
            case LongTimeWithTimeZone time -> splitTime(time.getPicoseconds(), time.getOffsetMinutes());
            case Long packed when type instanceof TimestampWithTimeZoneType -> new Parts(
                    unpackMillisUtc(packed) * MICROSECONDS_PER_MILLISECOND,
                    0,
                    unpackZoneKey(packed));
            case Long packed when type instanceof TimeWithTimeZoneType -> splitTime(
                    unpackTimeNanos(packed) * PICOSECONDS_PER_NANOSECOND,
                    unpackOffsetMinutes(packed));
            default -> splitTime((long) value, 0);
        };
    }

    private Object join(Parts parts)
    {
        return switch (type) {
            case TimestampWithTimeZoneType timestamp when timestamp.isShort() -> packDateTimeWithZone(
                    floorDiv(parts.micros(), MICROSECONDS_PER_MILLISECOND),
                    parts.zone());
            case TimestampWithTimeZoneType _ -> toZonedTimestamp(parts);
            case TimestampType _ -> new LongTimestamp(parts.micros(), parts.picos());
            case TimeWithTimeZoneType time when time.isShort() -> packTimeWithTimeZone(parts.picosOfDay() / PICOSECONDS_PER_NANOSECOND, parts.offsetMinutes());
            case TimeWithTimeZoneType _ -> new LongTimeWithTimeZone(parts.picosOfDay(), parts.offsetMinutes());
            default -> parts.picosOfDay();
        };
    }

    private static Parts split(LongTimestampWithTimeZone timestamp)
    {
        return new Parts(
                timestamp.getEpochMillis() * MICROSECONDS_PER_MILLISECOND + timestamp.getPicosOfMilli() / PICOSECONDS_PER_MICROSECOND,
                timestamp.getPicosOfMilli() % PICOSECONDS_PER_MICROSECOND,
                getTimeZoneKey(timestamp.getTimeZoneKey()));
    }

    private static Parts splitTime(long picos, int offsetMinutes)
    {
        return new Parts(picos / PICOSECONDS_PER_MICROSECOND, toIntExact(picos % PICOSECONDS_PER_MICROSECOND), getTimeZoneKeyForOffset(offsetMinutes));
    }

    private static LongTimestampWithTimeZone toZonedTimestamp(Parts parts)
    {
        return LongTimestampWithTimeZone.fromEpochMillisAndFraction(
                floorDiv(parts.micros(), MICROSECONDS_PER_MILLISECOND),
                floorMod(parts.micros(), MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND + parts.picos(),
                parts.zone());
    }

    private record Parts(long micros, int picos, TimeZoneKey zone)
    {
        long picosOfDay()
        {
            return micros * PICOSECONDS_PER_MICROSECOND + picos;
        }

        int offsetMinutes()
        {
            return zone.getZoneId().getRules().getOffset(Instant.EPOCH).getTotalSeconds() / 60;
        }
    }
}
