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
 * @param timeSpans the same for fields that hold dates and times
 */
public record Statistics(Map<Input.Source, Long> rows, Map<Input.Source, Map<String, Long>> distinctValues, Map<Input.Source, Map<String, TimeSpan>> timeSpans)
{
    public static final Statistics NONE = new Statistics(ImmutableMap.of(), ImmutableMap.of());

    /**
     * How many days lie between a field's first and last value, in the table and in its average file.
     */
    public record TimeSpan(double days, double daysPerFile) {}

    public Statistics
    {
        rows = ImmutableMap.copyOf(rows);
        distinctValues = ImmutableMap.copyOf(distinctValues);
        timeSpans = ImmutableMap.copyOf(timeSpans);
    }

    public Statistics(Map<Input.Source, Long> rows, Map<Input.Source, Map<String, Long>> distinctValues)
    {
        this(rows, distinctValues, ImmutableMap.of());
    }

    public Optional<Long> distinctValues(Input.Source source, String field)
    {
        return Optional.ofNullable(distinctValues.get(source)).map(fields -> fields.get(field));
    }

    public Optional<TimeSpan> timeSpan(Input.Source source, String field)
    {
        return Optional.ofNullable(timeSpans.get(source)).map(fields -> fields.get(field));
    }
}
