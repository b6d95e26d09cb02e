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
package io.trino.plugin.openivm.handle;

import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * A value of a partition as it travels between nodes, in Iceberg's binary form. Trino's JSON for it loses -0.0 and the infinities.
 *
 * @param base64 empty for NULL
 */
public record PartitionValue(Optional<String> base64)
{
    public PartitionValue
    {
        requireNonNull(base64, "base64 is null");
    }

    /**
     * @param value as Iceberg holds it
     */
    public static PartitionValue of(Type type, Object value)
    {
        return new PartitionValue(Optional.ofNullable(value)
                .map(present -> Base64.getEncoder().encodeToString(ByteBuffers.toByteArray(Conversions.toByteBuffer(type, present)))));
    }

    /**
     * As Iceberg holds it, or null.
     */
    public Object decode(Type type)
    {
        Object value = base64.map(text -> Conversions.fromByteBuffer(type, ByteBuffer.wrap(Base64.getDecoder().decode(text)))).orElse(null);
        return value instanceof CharSequence text ? text.toString() : value;
    }
}
