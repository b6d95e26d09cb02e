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
package io.openivm.rules.testing;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compares rows as bags. NaN equals NaN, the two zeros differ, zones count, and floating values may differ by rounding.
 */
public final class Bags
{
    private static final double DOUBLE_TOLERANCE = 1e-9;
    private static final double REAL_TOLERANCE = 1e-5;
    private static final int ROWS_SHOWN = 10;

    private Bags() {}

    public static void assertSameRows(String subject, Rows actual, Rows expected)
    {
        assertThat(actual.types()).as("types of %s", subject).isEqualTo(expected.types());
        assertSameRows(subject, actual.toList(), expected.toList());
    }

    public static void assertSameRows(String subject, List<List<Object>> actual, List<List<Object>> expected)
    {
        List<List<Object>> missing = subtract(expected, actual);
        List<List<Object>> unexpected = subtract(actual, expected);
        if (!missing.isEmpty() || !unexpected.isEmpty()) {
            throw new AssertionError("Wrong rows in %s: %s instead of %s%n  missing: %s%n  unexpected: %s".formatted(
                    subject,
                    actual.size(),
                    expected.size(),
                    Iterables.limit(missing, ROWS_SHOWN),
                    Iterables.limit(unexpected, ROWS_SHOWN)));
        }
    }

    /**
     * The rows of the left that are left over when each row of the right has cancelled one.
     */
    public static List<List<Object>> subtract(List<List<Object>> left, List<List<Object>> right)
    {
        return unmatched(left, right).mapToObj(left::get).collect(toImmutableList());
    }

    static IntStream unmatched(List<List<Object>> left, List<List<Object>> right)
    {
        ListMultimap<String, List<Number>> candidates = ArrayListMultimap.create();
        for (List<Object> row : right) {
            List<Number> floats = new ArrayList<>();
            candidates.put(shape(row, floats), floats);
        }
        IntStream.Builder remaining = IntStream.builder();
        for (int position = 0; position < left.size(); position++) {
            List<Number> floats = new ArrayList<>();
            List<List<Number>> sameShape = candidates.get(shape(left.get(position), floats));
            int match = sameShape.indexOf(floats);
            if (match < 0) {
                match = Iterables.indexOf(sameShape, other -> areClose(floats, other));
            }
            if (match < 0) {
                remaining.add(position);
            }
            else {
                sameShape.remove(match);
            }
        }
        return remaining.build();
    }

    /**
     * The text of a value, with its floating parts moved to a list.
     */
    private static String shape(Object value, List<Number> floats)
    {
        return switch (value) {
            case null -> "null";
            case Double _, Float _ -> {
                floats.add((Number) value);
                yield "?";
            }
            case List<?> elements -> elements.stream().map(element -> shape(element, floats)).collect(joining(",", "[", "]"));
            case Map<?, ?> map -> map.entrySet().stream()
                    .sorted(Comparator.comparing(entry -> entry.getKey().toString()))
                    .map(entry -> shape(entry.getKey(), floats) + "=" + shape(entry.getValue(), floats))
                    .collect(joining(",", "{", "}"));
            default -> value.toString().length() + ":" + value;
        };
    }

    private static boolean areClose(List<Number> left, List<Number> right)
    {
        return IntStream.range(0, left.size()).allMatch(index -> areClose(left.get(index), right.get(index)));
    }

    private static boolean areClose(Number left, Number right)
    {
        double first = left.doubleValue();
        double second = right.doubleValue();
        if (!Double.isFinite(first) || !Double.isFinite(second) || first == second) {
            return Double.compare(first, second) == 0;
        }
        double tolerance = left instanceof Float ? REAL_TOLERANCE : DOUBLE_TOLERANCE;
        return Math.abs(first - second) <= tolerance * Math.max(1, Math.max(Math.abs(first), Math.abs(second)));
    }
}
