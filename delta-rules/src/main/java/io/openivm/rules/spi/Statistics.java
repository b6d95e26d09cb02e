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
package io.openivm.rules.spi;

import com.google.common.collect.ImmutableMap;

import java.util.Map;
import java.util.Optional;

/**
 * What is known of the sources when a view is planned. It only ever affects speed.
 *
 * @param distinctValues for each source, the number of distinct values of those fields for which it is known
 */
public record Statistics(Map<Input.Source, Long> rows, Map<Input.Source, Map<String, Long>> distinctValues)
{
    public static final Statistics NONE = new Statistics(ImmutableMap.of(), ImmutableMap.of());

    public Statistics
    {
        rows = ImmutableMap.copyOf(rows);
        distinctValues = ImmutableMap.copyOf(distinctValues);
    }

    public Optional<Long> distinctValues(Input.Source source, String field)
    {
        return Optional.ofNullable(distinctValues.get(source)).map(fields -> fields.get(field));
    }
}
