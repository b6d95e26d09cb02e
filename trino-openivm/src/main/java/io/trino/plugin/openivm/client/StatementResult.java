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
package io.trino.plugin.openivm.client;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;

import java.util.List;

import static com.google.common.collect.Iterables.getOnlyElement;
import static java.util.Objects.requireNonNull;

/**
 * @param rows values as Trino's client protocol decodes them
 */
public record StatementResult(StatementProgress statistics, List<List<Object>> rows)
{
    public StatementResult
    {
        requireNonNull(statistics, "statistics is null");
        rows = ImmutableList.copyOf(rows);
    }

    public List<Long> onlyRowOfLongs()
    {
        return Lists.transform(getOnlyElement(rows), Long.class::cast);
    }

    public List<Long> onlyColumnOfLongs()
    {
        return Lists.transform(rows, row -> (Long) getOnlyElement(row));
    }
}
