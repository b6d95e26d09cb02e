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
package io.openivm.server.cli;

import com.google.common.collect.ImmutableList;
import io.openivm.server.client.Rows;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.padEnd;
import static com.google.common.base.Strings.padStart;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;

/**
 * A Markdown table that also lines up in a terminal. Columns of figures are aligned to the right.
 */
public final class TextTable
{
    private static final Pattern FIGURE = Pattern.compile("|-?[0-9][0-9.,]*( ?[a-zA-Z%]{1,2})?");

    private final List<String> header;
    private final List<List<String>> rows = new ArrayList<>();

    public TextTable(String... header)
    {
        this.header = ImmutableList.copyOf(header);
    }

    public static TextTable of(Rows rows)
    {
        TextTable table = new TextTable(rows.columns().toArray(String[]::new));
        rows.values().forEach(row -> table.add(row.stream().map(String::valueOf).toArray(String[]::new)));
        return table;
    }

    public TextTable add(String... cells)
    {
        checkArgument(cells.length == header.size(), "Expected %s cells, got %s", header.size(), cells.length);
        rows.add(ImmutableList.copyOf(cells));
        return this;
    }

    @Override
    public String toString()
    {
        List<Column> columns = IntStream.range(0, header.size())
                .mapToObj(this::column)
                .collect(toImmutableList());
        return line(i -> columns.get(i).pad(header.get(i))) +
                line(i -> columns.get(i).rule()) +
                rows.stream().map(row -> line(i -> columns.get(i).pad(row.get(i)))).collect(joining());
    }

    private Column column(int index)
    {
        return new Column(
                rows.stream().mapToInt(row -> row.get(index).length()).reduce(Math.max(2, header.get(index).length()), Math::max),
                rows.stream().allMatch(row -> FIGURE.matcher(row.get(index)).matches()));
    }

    private String line(IntFunction<String> cell)
    {
        return IntStream.range(0, header.size()).mapToObj(cell).collect(joining(" | ", "| ", " |\n"));
    }

    private record Column(int width, boolean figures)
    {
        String pad(String text)
        {
            return figures ? padStart(text, width, ' ') : padEnd(text, width, ' ');
        }

        String rule()
        {
            return "-".repeat(width - 1) + (figures ? ":" : "-");
        }
    }
}
