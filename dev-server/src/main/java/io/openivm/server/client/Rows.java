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
package io.openivm.server.client;

import com.google.common.collect.ImmutableList;

import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.Iterables.getOnlyElement;

/**
 * The result of a query, with values as JDBC gives them, and null for SQL's NULL.
 */
public record Rows(List<String> columns, List<List<Object>> values)
{
    public Rows
    {
        columns = ImmutableList.copyOf(columns);
        values = ImmutableList.copyOf(values);
    }

    public <T> T onlyValue(Class<T> type)
    {
        return type.cast(getOnlyElement(getOnlyElement(values)));
    }

    public <T> List<T> onlyColumn(Class<T> type)
    {
        return values.stream()
                .map(row -> type.cast(getOnlyElement(row)))
                .collect(toImmutableList());
    }
}
