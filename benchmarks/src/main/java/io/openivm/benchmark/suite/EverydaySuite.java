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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.openivm.benchmark.harness.Dataset;
import io.openivm.benchmark.harness.Script;
import io.openivm.benchmark.harness.View;
import io.openivm.benchmark.harness.Workbench;
import io.openivm.benchmark.report.Report;
import io.openivm.server.DevServer;
import io.openivm.server.client.SqlClient;
import picocli.CommandLine.Option;

import java.math.BigDecimal;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.LongStream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;

/**
 * The views of a dashboard over events and their users, after more events, and after corrections to some users too.
 */
public final class EverydaySuite
        implements Suite
{
    private static final String SCHEMA = "everyday";
    private static final Script SOURCES = new Script("everyday/sources.sql");
    private static final Script CORRECTIONS = new Script("everyday/corrections.sql");
    private static final int MOVED_USERS = 20;
    private static final int ERASED_USERS = 5;

    private final long events;
    private final long users;
    private final List<View> views;
    private final TpchOptions options;

    private long lastEvent;
    private long lastCorrectedUser;

    public static final class Options
    {
        @Option(names = "--everyday-views", split = ",", paramLabel = "NAME", description = "Only these views of the everyday suite")
        List<String> views = ImmutableList.of();
    }

    public EverydaySuite(BigDecimal scale, Options chosen, TpchOptions options)
    {
        options.validate();
        List<View> all = new Script("everyday/views.sql").views(ImmutableMap.of());
        List<String> names = all.stream().map(View::name).toList();
        chosen.views.forEach(name -> checkArgument(names.contains(name), "--everyday-views has no %s, only %s", name, names));
        this.events = scale.multiply(BigDecimal.valueOf(18_000_000)).longValue();
        this.users = events / 20;
        this.views = all.stream().filter(view -> chosen.views.isEmpty() || chosen.views.contains(view.name())).collect(toImmutableList());
        this.options = options;
    }

    @Override
    public void prepare(DevServer server)
    {
        Dataset.prepare(server, SCHEMA, sources(1, events), ImmutableMap.of("events", "partitioning = ARRAY['day(at)']"));
        lastEvent = events;
    }

    @Override
    public void run(DevServer server, Report report)
    {
        try (Workbench bench = new Workbench(server)) {
            SpeedUps speedUps = new SpeedUps(bench, views, _ -> true, options, report);
            speedUps.createViews();
            speedUps.warmUp(() -> append(bench.stock()));
            speedUps.measure("Append", () -> append(bench.stock()));
            speedUps.measure("Mixed", () -> {
                append(bench.stock());
                correct(bench.stock());
            });
            speedUps.summarize("Everyday views over %,d events".formatted(events));
        }
    }

    private void append(SqlClient client)
    {
        long first = lastEvent + 1;
        lastEvent += events / 1000;
        client.execute("INSERT INTO %s.events %s".formatted(SCHEMA, sources(first, lastEvent).get("events")));
    }

    private void correct(SqlClient client)
    {
        CORRECTIONS.statements(ImmutableMap.of("moved", nextUsers(MOVED_USERS), "erased", nextUsers(ERASED_USERS))).forEach(client::execute);
    }

    private String nextUsers(int count)
    {
        lastCorrectedUser += count;
        return LongStream.rangeClosed(lastCorrectedUser - count + 1, lastCorrectedUser)
                .mapToObj("lower(to_hex(md5(to_big_endian_64(%s))))"::formatted)
                .collect(joining(", "));
    }

    private SequencedMap<String, String> sources(long firstEvent, long endEvent)
    {
        return SOURCES.definitions(Maps.transformValues(
                ImmutableMap.of("events", events, "users", users, "first", firstEvent, "last", endEvent),
                String::valueOf));
    }
}
