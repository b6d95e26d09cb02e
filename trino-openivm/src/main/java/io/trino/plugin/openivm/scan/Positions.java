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
package io.trino.plugin.openivm.scan;

import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

import java.nio.ByteBuffer;
import java.util.Base64;

import static java.util.Objects.requireNonNull;

/**
 * A set of numbers as it is stored and travels between nodes, in the portable form of Roaring bitmaps.
 */
public record Positions(String base64)
{
    public Positions
    {
        requireNonNull(base64, "base64 is null");
    }

    public static Positions of(RoaringBitmap bitmap)
    {
        bitmap.runOptimize();
        ByteBuffer bytes = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
        bitmap.serialize(bytes);
        return new Positions(Base64.getEncoder().encodeToString(bytes.array()));
    }

    public RoaringBitmap toBitmap()
    {
        return new ImmutableRoaringBitmap(ByteBuffer.wrap(Base64.getDecoder().decode(base64))).toRoaringBitmap();
    }
}
