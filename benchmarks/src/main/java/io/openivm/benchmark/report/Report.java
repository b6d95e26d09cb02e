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
package io.openivm.benchmark.report;

import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static java.nio.file.StandardOpenOption.APPEND;

/**
 * Results as Markdown, printed and saved section by section, so that a run that is cut short keeps what it has.
 */
public final class Report
{
    private final Path directory;
    private final Path file;

    public Report(Path directory, String preamble)
            throws IOException
    {
        this.directory = Files.createDirectories(directory);
        this.file = Files.writeString(directory.resolve("report.md"), "# Benchmark results\n\n" + preamble + "\n");
    }

    public Path file()
    {
        return file;
    }

    public void add(String title, TextTable table)
    {
        append("\n## %s\n\n%s".formatted(title, table));
    }

    public void add(String title, TextTable table, Ratios summary)
    {
        append("\n## %s\n\n%s\n%s\n".formatted(title, table, summary));
    }

    public void add(String title, List<Comparison> comparisons, Ratios summary)
    {
        TextTable table = new TextTable(
                "View",
                "Mode",
                "Speed-up",
                "Time",
                "Baseline",
                "Own full",
                "CPU",
                "Baseline CPU",
                "Rows read",
                "Baseline rows",
                "Read",
                "Baseline read",
                "Statements",
                "State");
        for (Comparison comparison : comparisons) {
            Cost measured = comparison.measured();
            Cost baseline = comparison.baseline();
            table.add(
                    comparison.view(),
                    comparison.mode(),
                    ratio(comparison.speedUp()),
                    seconds(measured.seconds()),
                    seconds(baseline.seconds()),
                    comparison.fullRefresh().map(cost -> seconds(cost.seconds())).orElse(""),
                    seconds(measured.cpuSeconds()),
                    seconds(baseline.cpuSeconds()),
                    "%,d".formatted(measured.rowsRead()),
                    "%,d".formatted(baseline.rowsRead()),
                    megabytes(measured.bytesRead()),
                    megabytes(baseline.bytesRead()),
                    String.valueOf(measured.refreshStatements()),
                    megabytes(comparison.stateBytes()));
        }
        add(title, table, summary);
    }

    public void add(String name, SpeedUpChart chart)
    {
        try {
            Files.writeString(directory.resolve(name + ".svg"), chart.toSvg());
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        append("\n![Speed-up against change rate](%s.svg)\n".formatted(name));
    }

    public static String ratio(double value)
    {
        return Double.isNaN(value) ? "" : "%.2fx".formatted(value);
    }

    public static String seconds(double value)
    {
        return "%.2f s".formatted(value);
    }

    public static String milliseconds(double seconds)
    {
        return "%.0f ms".formatted(seconds * 1000);
    }

    public static String megabytes(long bytes)
    {
        return "%.1f MB".formatted(bytes / 1e6);
    }

    private void append(String text)
    {
        System.out.println(text);
        try {
            Files.writeString(file, text, APPEND);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
