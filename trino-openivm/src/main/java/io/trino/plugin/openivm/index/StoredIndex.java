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
package io.trino.plugin.openivm.index;

import com.google.common.base.Splitter;
import io.trino.filesystem.Location;
import org.apache.iceberg.Table;

import java.util.List;

public record StoredIndex(Location directory, Index index)
{
    /**
     * Whether a place is in the table's warehouse, which is two directories above it. An index has rows that filters would hide,
     * and other owners' views trust it, so it may not be anywhere that a view's owner likes.
     */
    static boolean mayBeAt(Location place, Table source)
    {
        Location table = Location.of(source.location());
        List<String> path = segments(table);
        List<String> warehouse = path.subList(0, Math.max(0, path.size() - 2));
        return root(place).equals(root(table))
                && !segments(place).contains("..")
                && segments(place).stream().limit(warehouse.size()).toList().equals(warehouse);
    }

    String id()
    {
        return directory.fileName();
    }

    private static String root(Location location)
    {
        return location.toString().substring(0, location.toString().length() - location.path().length());
    }

    private static List<String> segments(Location location)
    {
        return Splitter.on('/').omitEmptyStrings().splitToList(location.path());
    }
}
