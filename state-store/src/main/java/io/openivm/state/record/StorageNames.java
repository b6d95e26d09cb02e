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
package io.openivm.state.record;

import com.google.common.hash.Hashing;

import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The names of the tables that accompany a view. All are in the view's schema, and can be told from a listing of names.
 */
public final class StorageNames
{
    private static final String PREFIX = "openivm__";
    private static final String COMPANION_PREFIX = PREFIX + "view_";
    private static final String STATE_PREFIX = PREFIX + "state_";

    private StorageNames() {}

    /**
     * Whether the name is one that users may neither see nor take.
     */
    public static boolean isReserved(String table)
    {
        return table.startsWith(PREFIX);
    }

    /**
     * The empty table that marks a name as a view's. It is created before the view and dropped after it, so it may exist alone.
     */
    public static String companion(String view)
    {
        return COMPANION_PREFIX + view;
    }

    /**
     * The name survives a rename of the view, and changes with what is stored and how, so that a state table never changes its meaning or its schema.
     */
    public static String stateTable(String viewUuid, String stage, String signature, List<StoredColumn> columns, List<String> sortedBy)
    {
        String contents = signature + RecordJson.write(columns) + RecordJson.write(sortedBy);
        return statePrefix(viewUuid) + Hashing.sha256().hashString(contents, UTF_8).toString().substring(0, 12) + "_" + stage;
    }

    public static boolean isStateTableOf(String viewUuid, String table)
    {
        return table.startsWith(statePrefix(viewUuid));
    }

    private static String statePrefix(String viewUuid)
    {
        return STATE_PREFIX + viewUuid.replace("-", "") + "_";
    }
}
