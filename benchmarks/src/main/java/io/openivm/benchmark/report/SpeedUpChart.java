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

import com.google.common.collect.ImmutableList;

import java.math.BigDecimal;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import static com.google.common.xml.XmlEscapers.xmlContentEscaper;
import static java.util.Locale.ROOT;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Speed-up against change rate, both on logarithmic axes, with a line for each kind of change.
 */
public final class SpeedUpChart
{
    private static final List<String> COLORS = ImmutableList.of("#1f77b4", "#d95f02", "#2ca02c");
    private static final Axis RATES = new Axis(0.005, 100, 60, 620);
    private static final int TOP = 40;
    private static final int BOTTOM = 330;

    private final String title;
    private final Map<String, Map<Double, Double>> series = new LinkedHashMap<>();

    public SpeedUpChart(String title)
    {
        this.title = requireNonNull(title, "title is null");
    }

    public void add(String name, double percent, double speedUp)
    {
        series.computeIfAbsent(name, _ -> new TreeMap<>()).put(percent, speedUp);
    }

    public boolean isEmpty()
    {
        return series.isEmpty();
    }

    String toSvg()
    {
        Axis speedUps = speedUpAxis();
        StringBuilder svg = new StringBuilder()
                .append("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 640 380' font-family='sans-serif' font-size='12'>\n")
                .append("<rect width='640' height='380' fill='white'/>\n")
                .append(text(RATES.from(), 22, "start", "black", title))
                .append(text((RATES.from() + RATES.to()) / 2, BOTTOM + 40, "middle", "black", "Share of orders changed"));
        for (double percent : List.of(0.01, 0.1, 1.0, 10.0, 50.0)) {
            svg.append(line(RATES.position(percent), TOP, RATES.position(percent), BOTTOM, "#ddd"))
                    .append(text(RATES.position(percent), BOTTOM + 18, "middle", "black", plain(percent) + "%"));
        }
        for (double speedUp = speedUps.low(); speedUp <= speedUps.high(); speedUp *= 2) {
            double y = speedUps.position(speedUp);
            svg.append(line(RATES.from(), y, RATES.to(), y, speedUp == 1 ? "black" : "#ddd"))
                    .append(text(RATES.from() - 6, y + 4, "end", "black", plain(speedUp) + "x"));
        }
        int index = 0;
        for (Map.Entry<String, Map<Double, Double>> entry : series.entrySet()) {
            String color = COLORS.get(index % COLORS.size());
            svg.append(curve(entry.getValue(), speedUps, color))
                    .append(text(RATES.to() - 6, TOP + 18 + 16.0 * index, "end", color, entry.getKey()));
            index++;
        }
        return svg.append("</svg>\n").toString();
    }

    /**
     * From one power of two to another, always with room around the line where a refresh breaks even.
     */
    private Axis speedUpAxis()
    {
        DoubleSummaryStatistics exponents = series.values().stream()
                .flatMap(points -> points.values().stream())
                .mapToDouble(speedUp -> Math.log(speedUp) / Math.log(2))
                .summaryStatistics();
        return new Axis(Math.pow(2, Math.min(-1, Math.floor(exponents.getMin()))), Math.pow(2, Math.max(1, Math.ceil(exponents.getMax()))), BOTTOM, TOP);
    }

    private static String curve(Map<Double, Double> points, Axis speedUps, String color)
    {
        String path = points.entrySet().stream()
                .map(point -> String.format(ROOT, "%.1f,%.1f", RATES.position(point.getKey()), speedUps.position(point.getValue())))
                .collect(joining(" "));
        String dots = points.entrySet().stream()
                .map(point -> String.format(ROOT, "cx='%.1f' cy='%.1f'", RATES.position(point.getKey()), speedUps.position(point.getValue())))
                .map(center -> "<circle %s r='4' fill='%s'/>\n".formatted(center, color))
                .collect(joining());
        return "<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>\n%s".formatted(path, color, dots);
    }

    private static String line(double x1, double y1, double x2, double y2, String color)
    {
        return String.format(ROOT, "<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' stroke='%s'/>\n", x1, y1, x2, y2, color);
    }

    private static String text(double x, double y, String anchor, String color, String text)
    {
        return String.format(ROOT, "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>%s</text>\n", x, y, anchor, color, xmlContentEscaper().escape(text));
    }

    private static String plain(double value)
    {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    private record Axis(double low, double high, double from, double to)
    {
        double position(double value)
        {
            return from + (to - from) * Math.log(value / low) / Math.log(high / low);
        }
    }
}
