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
package io.trino.plugin.openivm.metrics;

import com.google.common.base.Stopwatch;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.source.ViewLag;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PostConstruct;
import org.weakref.jmx.MBeanExporter;
import org.weakref.jmx.ObjectNameBuilder;

import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Observer;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

import static java.util.Objects.requireNonNull;

/**
 * Exports the counters of the catalog, and the gauges of each view for as long as it exists.
 */
public class Metrics
        implements RefreshListener
{
    private static final Logger log = Logger.get(Metrics.class);
    private static final String DOMAIN = "trino.plugin.openivm";

    private final String catalogName;
    private final MBeanExporter exporter;
    private final ViewDirectory directory;
    private final ViewCatalogFactory catalogs;
    private final FreshnessChecker freshness;
    private final Clock clock;
    private final RefreshStats refreshes = new RefreshStats();
    private final Map<SchemaTableName, ViewStats> views = new ConcurrentHashMap<>();

    @Inject
    public Metrics(
            CatalogName catalogName,
            MBeanExporter exporter,
            ViewDirectory directory,
            ViewCatalogFactory catalogs,
            FreshnessChecker freshness,
            Clock clock)
    {
        this.catalogName = catalogName.toString();
        this.exporter = requireNonNull(exporter, "exporter is null");
        this.directory = requireNonNull(directory, "directory is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
        this.clock = requireNonNull(clock, "clock is null");
    }

    /**
     * The exporter withdraws what it has exported when the catalog is shut down.
     */
    @PostConstruct
    public void start()
    {
        exporter.export(objectName("Refreshes", catalogName), refreshes);
        directory.addListener(this::viewChanged);
    }

    @Override
    public Observer started(RefreshRequest request)
    {
        refreshes.started();
        Stopwatch stopwatch = Stopwatch.createStarted();
        Optional<ViewStats> view = Optional.ofNullable(views.get(request.view()));
        return new Observer()
        {
            @Override
            public void stepFinished(RefreshResult.Step step)
            {
                step.statement().ifPresent(refreshes::ran);
            }

            @Override
            public void checked(Map<String, Long> violations)
            {
                view.ifPresent(stats -> violations.values().forEach(stats::violated));
            }

            @Override
            public void finished(RefreshResult result)
            {
                refreshes.finished(result, stopwatch.elapsed());
                view.ifPresent(stats -> stats.finished(stopwatch.elapsed()));
            }

            @Override
            public void failed(TrinoException failure)
            {
                refreshes.failed();
                view.ifPresent(ViewStats::failed);
            }
        };
    }

    private void viewChanged(SchemaTableName view)
    {
        String name = objectName("View", catalogName + "." + view);
        if (directory.find(view).isPresent()) {
            views.computeIfAbsent(view, _ -> {
                ViewStats stats = new ViewStats(() -> lag(view), () -> directory.find(view).map(ViewDirectory.Entry::options));
                exporter.export(name, stats);
                return stats;
            });
        }
        else if (views.remove(view) != null) {
            exporter.unexport(name);
        }
    }

    private Optional<Duration> lag(SchemaTableName name)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            return directory.find(name)
                    .map(entry -> catalogs.openAs(entry.owner()))
                    .flatMap(catalog -> catalog.find(name).flatMap(view -> ViewLag.of(freshness.check(catalog, view), clock.instant())));
        }
        catch (RuntimeException e) {
            log.debug(e, "Cannot find the lag of materialized view %s", name);
            return Optional.empty();
        }
    }

    private static String objectName(String type, String name)
    {
        return new ObjectNameBuilder(DOMAIN).withProperty("type", type).withProperty("name", name).build();
    }
}
