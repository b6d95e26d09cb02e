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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;

import java.util.List;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * A column of a view's table or of a state table, as the engine sees it.
 *
 * @param type the id of a Trino type, which Iceberg may not have
 * @param helper whether only a refresh may see it
 */
public record StoredColumn(String name, String type, boolean helper)
{
    private static final String PROPERTY = "openivm.columns";

    public StoredColumn
    {
        requireNonNull(name, "name is null");
        requireNonNull(type, "type is null");
    }

    /**
     * The columns recorded in a table's properties, which are none for an ordinary table.
     */
    public static List<StoredColumn> of(Map<String, String> tableProperties)
    {
        String json = tableProperties.get(PROPERTY);
        return json == null ? ImmutableList.of() : ImmutableList.copyOf(RecordJson.read(json, StoredColumn[].class));
    }

    public static Map<String, String> toProperties(List<StoredColumn> columns)
    {
        return ImmutableMap.of(PROPERTY, RecordJson.write(columns));
    }
}
