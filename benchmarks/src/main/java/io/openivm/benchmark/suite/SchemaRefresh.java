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
package io.openivm.benchmark.suite;

import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Report;
import io.openivm.server.cli.Progress;
import io.openivm.server.cli.TextTable;
import io.openivm.server.client.Cost;

import java.util.List;
import java.util.Optional;

import static io.openivm.benchmark.report.Report.ratio;
import static io.openivm.benchmark.report.Report.seconds;

/**
 * Times one call of {@code refresh_schema} against rebuilding every table, and reports where the call's time went.
 *
 * @param views in an order in which they can be built
 */
record SchemaRefresh(Workbench bench, List<View> views, Report report, boolean withBaseline)
{
    private static final int STEPS_SHOWN = 25;

    void measure(String title)
    {
        Cost refresh = Progress.call("Refreshing the schema", bench::refreshSchema);
        List<String> inFull = bench.lastRefreshedInFull();
        TextTable steps = TextTable.of(bench.costliestSteps(STEPS_SHOWN));
        Optional<Double> rebuild = withBaseline ? Optional.of(rebuildAndCheck()) : Optional.empty();

        report.add(title, new TextTable("Views", "Refresh", "CPU", "Statements", "Rebuild", "Speed-up", "Refreshed in full").add(
                String.valueOf(views.size()),
                seconds(refresh.seconds()),
                seconds(refresh.cpuSeconds()),
                String.valueOf(refresh.refreshStatements()),
                rebuild.map(Report::seconds).orElse(""),
                rebuild.map(time -> ratio(time / refresh.seconds())).orElse(""),
                inFull.isEmpty() ? "none" : String.join(", ", inFull)));
        report.add(title + ": the costliest steps", steps);
    }

    private double rebuildAndCheck()
    {
        double rebuild = Progress.call("Rebuilding every table", () -> views.stream().map(bench::rebuildBaseline).mapToDouble(Cost::seconds).sum());
        Progress.run("Checking the views", () -> views.forEach(bench::checkEqualsBaseline));
        return rebuild;
    }
}
