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
package io.trino.plugin.openivm.testing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compares results as bags of rows. NaN equals NaN, {@code -0.0} differs from {@code 0.0}, the zone of a
 * timestamp counts, and other floating values may differ by one part in 10^9.
 */
public final class Bags
{
    private static final double TOLERANCE = 1e-9;
    private static final int ROWS_SHOWN = 10;

    private Bags() {}

    public static void assertSameBag(String description, MaterializedResult actual, MaterializedResult expected)
    {
        List<MaterializedRow> missing = new ArrayList<>();
        Map<String, List<MaterializedRow>> unmatched = new HashMap<>();
        actual.forEach(row -> unmatched.computeIfAbsent(exactPart(row), _ -> new ArrayList<>()).add(row));
        for (MaterializedRow row : expected) {
            if (!removeOne(unmatched.getOrDefault(exactPart(row), ImmutableList.of()), row)) {
                missing.add(row);
            }
        }
        List<MaterializedRow> extra = unmatched.values().stream().flatMap(List::stream).toList();
        if (!missing.isEmpty() || !extra.isEmpty()) {
            throw new AssertionError("%s\n%s missing rows: %s\n%s extra rows: %s".formatted(
                    description,
                    missing.size(),
                    Iterables.limit(missing, ROWS_SHOWN),
                    extra.size(),
                    Iterables.limit(extra, ROWS_SHOWN)));
        }
        assertThat(actual.getTypes()).as(description).isEqualTo(expected.getTypes());
    }

    private static boolean removeOne(List<MaterializedRow> candidates, MaterializedRow row)
    {
        List<Double> numbers = floatingPart(row);
        for (int index = candidates.size() - 1; index >= 0; index--) {
            List<Double> others = floatingPart(candidates.get(index));
            if (IntStream.range(0, numbers.size()).allMatch(position -> isClose(numbers.get(position), others.get(position)))) {
                candidates.remove(index);
                return true;
            }
        }
        return false;
    }

    private static boolean isClose(double left, double right)
    {
        return Math.abs(left - right) <= TOLERANCE * Math.max(Math.abs(left), Math.abs(right));
    }

    private static String exactPart(MaterializedRow row)
    {
        return describe(row, new ArrayList<>());
    }

    private static List<Double> floatingPart(MaterializedRow row)
    {
        List<Double> numbers = new ArrayList<>();
        describe(row, numbers);
        return numbers;
    }

    /**
     * Prints a value, and moves to {@code numbers} the parts of it that are compared with tolerance.
     */
    private static String describe(Object value, List<Double> numbers)
    {
        return switch (value) {
            case null -> "NULL";
            case Double number when Double.isFinite(number) && number != 0 -> {
                numbers.add(number);
                yield "~";
            }
            case Float number -> describe(number.doubleValue(), numbers);
            case MaterializedRow row -> describe(row.getFields(), numbers);
            case List<?> list -> list.stream().map(element -> describe(element, numbers)).collect(joining(", ", "[", "]"));
            case Map<?, ?> map -> map.entrySet().stream()
                    .sorted(Comparator.comparing(entry -> describe(entry.getKey(), new ArrayList<>()) + entry.getKey()))
                    .map(entry -> describe(entry.getKey(), numbers) + "=" + describe(entry.getValue(), numbers))
                    .collect(joining(", ", "{", "}"));
            case byte[] bytes -> "X'" + HexFormat.of().formatHex(bytes) + "'";
            default -> "'" + value.toString().replace("'", "''") + "'";
        };
    }
}
