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
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.trino.plugin.openivm.handle.StoredRow;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import static com.google.common.base.Verify.verify;
import static io.airlift.slice.SizeOf.SIZE_OF_LONG;

/**
 * The stored rows that a statement removes, as positions by file. Workers send them to the coordinator as fragments.
 */
final class Removals
{
    // The other fragments are JSON
    private static final byte MARKER = 0;

    private final Map<Integer, RoaringBitmap> positions = new TreeMap<>();

    static boolean isRemovals(Slice fragment)
    {
        return fragment.getByte(0) == MARKER;
    }

    void add(long storedRow)
    {
        verify(storedRow >= 0 && StoredRow.position(storedRow) >= 0, "Not a stored row: %s", storedRow);
        verify(positionsOf(StoredRow.file(storedRow)).checkedAdd(StoredRow.position(storedRow)), "A stored row is removed twice");
    }

    void addFragment(Slice fragment)
    {
        SliceInput input = fragment.getInput();
        input.readByte();
        RoaringBitmap existing = positionsOf(input.readInt());
        RoaringBitmap added = new RoaringBitmap();
        try {
            added.deserialize(input.readSlice(input.available()).toByteBuffer());
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        verify(!RoaringBitmap.intersects(existing, added), "A stored row is removed twice");
        existing.or(added);
    }

    List<Slice> toFragments()
    {
        ImmutableList.Builder<Slice> fragments = ImmutableList.builder();
        positions.forEach((file, bitmap) -> {
            bitmap.runOptimize();
            ByteBuffer buffer = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
            bitmap.serialize(buffer);
            SliceOutput output = new DynamicSliceOutput(buffer.capacity() + SIZE_OF_LONG);
            fragments.add(output.appendByte(MARKER).appendInt(file).appendBytes(buffer.array()).slice());
        });
        return fragments.build();
    }

    Map<Integer, RoaringBitmap> byFile()
    {
        return Collections.unmodifiableMap(positions);
    }

    long count()
    {
        return positions.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    }

    long sizeInBytes()
    {
        return positions.values().stream().mapToLong(RoaringBitmap::getLongSizeInBytes).sum();
    }

    private RoaringBitmap positionsOf(int file)
    {
        return positions.computeIfAbsent(file, _ -> new RoaringBitmap());
    }
}
