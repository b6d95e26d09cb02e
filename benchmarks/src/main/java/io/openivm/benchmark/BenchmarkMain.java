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
package io.openivm.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.sun.management.OperatingSystemMXBean;
import io.openivm.benchmark.report.Report;
import io.openivm.benchmark.suite.AgeingSuite;
import io.openivm.benchmark.suite.EverydaySuite;
import io.openivm.benchmark.suite.FilesSuite;
import io.openivm.benchmark.suite.FixedCostSuite;
import io.openivm.benchmark.suite.GlueSuite;
import io.openivm.benchmark.suite.IdleSuite;
import io.openivm.benchmark.suite.MemorySuite;
import io.openivm.benchmark.suite.PipelineSuite;
import io.openivm.benchmark.suite.RegretSuite;
import io.openivm.benchmark.suite.ScalingSuite;
import io.openivm.benchmark.suite.Suite;
import io.openivm.benchmark.suite.TpchOptions;
import io.openivm.benchmark.suite.TpchSuite;
import io.openivm.benchmark.suite.WarehouseSuite;
import io.openivm.benchmark.suite.WidthSuite;
import io.openivm.benchmark.tpch.Tpch;
import io.openivm.server.DevServer;
import io.openivm.server.DevServerBuilder;
import io.openivm.server.cli.Commands;
import io.openivm.server.cli.Progress;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

@Command(
        name = "bin/openivm bench",
        description = "Times refreshes against recomputing through the stock catalog, and checks every result",
        showDefaultValues = true,
        sortOptions = false)
public final class BenchmarkMain
        implements Callable<Integer>
{
    enum SuiteName
    {
        TPCH, EVERYDAY, PIPELINE, WAREHOUSE, REGRET, MEMORY, SCALING, AGEING, FIXED, WIDTH, GLUE, FILES, IDLE
    }

    @Parameters(paramLabel = "SUITE", description = "Any of ${COMPLETION-CANDIDATES}")
    List<SuiteName> suites = ImmutableList.of(SuiteName.TPCH);

    @Option(names = "--scale", paramLabel = "N", description = "The TPC-H scale factor; the other suites' data grows with it too")
    BigDecimal scale = BigDecimal.ONE;

    @Mixin
    TpchOptions tpchOptions = new TpchOptions();

    @Mixin
    EverydaySuite.Options everydayOptions = new EverydaySuite.Options();

    @Mixin
    WarehouseSuite.Options warehouseOptions = new WarehouseSuite.Options();

    @Mixin
    RegretSuite.Options regretOptions = new RegretSuite.Options();

    @Option(names = "--no-baseline", description = "In the pipeline, warehouse and regret suites, only time the refreshes: rebuild nothing and check nothing")
    boolean noBaseline;

    @Option(names = "--refreshes", paramLabel = "N", description = "How often the ageing suite refreshes")
    int refreshes = 200;

    @Option(names = "--samples", paramLabel = "N", description = "One-row changes that the fixed and glue suites measure, after as many to warm up")
    int samples = 20;

    @Option(names = "--columns", paramLabel = "N", description = "The width suite compares views of this many columns with those of a quarter")
    int columns = 1000;

    @Option(names = "--files", paramLabel = "N", description = "The files suite compares a source of this many files with one of a hundredth")
    long files = 1_000_000;

    @Option(names = "--idle-views", paramLabel = "N", description = "Scheduled views with nothing to do, in the idle suite")
    int idleViews = 1000;

    @Option(names = "--data", paramLabel = "DIR", description = "Where loaded data is kept between runs, in a folder for each scale")
    Path data = Commands.defaultDataDirectory("bench");

    @Option(names = "--output", paramLabel = "DIR", description = "Where to write the report and the chart (default: beside the data)")
    Path output;

    @Option(names = "--load-only", description = "Load the data and stop")
    boolean loadOnly;

    @Option(names = "--workers", paramLabel = "N", description = "Worker processes beside the coordinator; with none, one node does all the work")
    int workers;

    @Option(names = "--heap", paramLabel = "SIZE", description = "The heap of each node (default: the nodes share 8g, and each has at least 2g)")
    String heap;

    @Option(names = "--jvm-option", paramLabel = "OPTION", description = "A further option for the server's JVM, such as a profiler's")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--quick-start", description = "Trade the server's speed for a quick start, to try a suite out. The times then mean little.")
    boolean quickStart;

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this help")
    boolean help;

    @Spec
    CommandSpec command;

    static void main(String[] arguments)
    {
        System.exit(run(arguments));
    }

    static int run(String... arguments)
    {
        return Commands.execute(new CommandLine(new BenchmarkMain()), arguments);
    }

    @Override
    public Integer call()
            throws IOException
    {
        checkArgument(scale.compareTo(new BigDecimal("0.01")) >= 0, "--scale must be at least 0.01");
        checkArgument(samples >= 1, "--samples must be at least 1");
        checkArgument(suites.size() == 1 || !suites.contains(SuiteName.GLUE), "The glue suite has catalogs of its own, so run it alone");
        BigDecimal factor = new BigDecimal(scale.stripTrailingZeros().toPlainString());
        List<Suite> chosen = suites.stream().map(name -> suite(name, factor)).toList();
        Path directory = data.resolve("sf" + factor);

        try (DevServer server = Progress.call("Starting Trino on " + directory, () -> startServer(directory, chosen))) {
            if (loadOnly) {
                chosen.forEach(suite -> suite.prepare(server));
            }
            else {
                Report report = new Report(requireNonNullElse(output, directory.resolve("results")), describeRun());
                for (Suite suite : chosen) {
                    // Only now, since the suite before may have changed the same tables
                    suite.prepare(server);
                    suite.run(server, report);
                }
                System.out.println((noBaseline ? "" : "Every view equals its baseline. ") + "The report is in " + report.file());
            }
        }
        return CommandLine.ExitCode.OK;
    }

    private Suite suite(SuiteName name, BigDecimal factor)
    {
        long rows = factor.multiply(BigDecimal.valueOf(500_000)).longValue();
        return switch (name) {
            case TPCH -> new TpchSuite(new Tpch(factor), tpchOptions);
            case EVERYDAY -> new EverydaySuite(factor, everydayOptions, tpchOptions);
            case PIPELINE -> new PipelineSuite(factor, !noBaseline);
            case WAREHOUSE -> new WarehouseSuite(factor, warehouseOptions, !noBaseline);
            case REGRET -> new RegretSuite(new Tpch(factor), regretOptions, tpchOptions, !noBaseline);
            case MEMORY -> new MemorySuite(12 * rows);
            case SCALING -> new ScalingSuite(rows);
            case AGEING -> new AgeingSuite(rows, refreshes);
            case FIXED -> new FixedCostSuite(samples);
            case WIDTH -> new WidthSuite(columns);
            case GLUE -> new GlueSuite(new Tpch(factor), tpchOptions, samples);
            case FILES -> new FilesSuite(files);
            case IDLE -> new IdleSuite(idleViews);
        };
    }

    private DevServer startServer(Path directory, List<Suite> chosen)
            throws IOException, InterruptedException, SQLException
    {
        DevServerBuilder builder = DevServer.builder()
                .dataDirectory(directory)
                .catalog(Tpch.GENERATOR_CATALOG, Tpch.GENERATOR_PROPERTIES)
                // Upkeep would otherwise begin in the middle of a later measurement. A run of refreshes still starts it
                .catalog("openivm", ImmutableMap.of("openivm.upkeep.delay", "1h"))
                // The query log must hold all statements of one measurement, and stay short enough to fetch for each
                .coordinatorConfig("query.min-expire-age", "10s")
                .coordinatorConfig("query.max-history", "300")
                .config("query.max-memory-per-node", "60%")
                .config("memory.heap-headroom-per-node", "20%")
                .workers(workers);
        if (quickStart) {
            builder.shortLived();
        }
        builder.heap(nodeHeap());
        jvmOptions.forEach(builder::jvmOption);
        for (Suite suite : chosen) {
            suite.configure(builder);
        }
        return builder.start().closeOnExit();
    }

    private String nodeHeap()
    {
        return requireNonNullElse(heap, Math.max(2, 8 / (workers + 1)) + "g");
    }

    private String describeRun()
    {
        OperatingSystemMXBean machine = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return "`%s %s`, on %s cores (%s) with %.0f GiB of memory, %s with a heap of %s, and Java %s.".formatted(
                command.name(),
                String.join(" ", command.commandLine().getParseResult().originalArgs()),
                machine.getAvailableProcessors(),
                machine.getArch(),
                machine.getTotalMemorySize() / Math.pow(2, 30),
                workers == 0 ? "one node" : "a coordinator and %s workers, each".formatted(workers),
                nodeHeap(),
                Runtime.version());
    }
}
