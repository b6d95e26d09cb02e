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
package io.trino.plugin.openivm.view;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.storage.StageTables;
import io.trino.spi.Node;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newSingleThreadScheduledExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * The options of every view in the catalog: at once for those that this coordinator changed, and after a while for the rest.
 */
public class ViewDirectory
{
    private static final Logger log = Logger.get(ViewDirectory.class);
    // Gives a server that is starting the time to accept statements
    private static final Duration FIRST_DISCOVERY = Duration.ofSeconds(5);

    private final ViewCatalogFactory catalogs;
    private final ViewReaders readers;
    private final String user;
    private final Duration interval;
    private final boolean coordinator;
    private final ScheduledExecutorService executor = newSingleThreadScheduledExecutor(daemonThreadsNamed("openivm-discovery-%s"));
    private final Map<SchemaTableName, Entry> views = new ConcurrentHashMap<>();
    private final List<Consumer<SchemaTableName>> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<MaterializedView>> observers = new CopyOnWriteArrayList<>();

    public record Entry(String uuid, ViewDefinition definition)
    {
        public String owner()
        {
            return definition.owner().orElseThrow();
        }

        public ViewOptions options()
        {
            return new ViewOptions(definition.properties());
        }
    }

    @Inject
    public ViewDirectory(ViewCatalogFactory catalogs, ViewReaders readers, BackgroundConfig config, Node node)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.readers = requireNonNull(readers, "readers is null");
        this.user = config.getUser();
        this.interval = config.getDiscoveryInterval().toJavaTime();
        this.coordinator = node.isCoordinator();
    }

    @PostConstruct
    public void start()
    {
        if (coordinator) {
            Future<?> _ = executor.scheduleWithFixedDelay(this::discover, FIRST_DISCOVERY.toMillis(), interval.toMillis(), MILLISECONDS);
        }
    }

    @PreDestroy
    public void stop()
    {
        executor.shutdownNow();
    }

    public Set<SchemaTableName> names()
    {
        return ImmutableSet.copyOf(views.keySet());
    }

    public Optional<Entry> find(SchemaTableName view)
    {
        return Optional.ofNullable(views.get(view));
    }

    /**
     * The listener is given each name whose entry has been added, changed or removed.
     */
    public void addListener(Consumer<SchemaTableName> listener)
    {
        listeners.add(listener);
    }

    /**
     * The observer is given each view that is reloaded, whether its entry has changed or not.
     */
    public void addObserver(Consumer<MaterializedView> observer)
    {
        observers.add(observer);
    }

    /**
     * The names of the materialized views, from one listing.
     */
    public Set<SchemaTableName> list(ViewCatalog catalog, Optional<String> schema)
    {
        return viewsAmong(catalog.listAll(schema));
    }

    /**
     * The names of the materialized views in a listing. A known view whose companion another engine has dropped gets a new one.
     */
    public Set<SchemaTableName> viewsAmong(Set<SchemaTableName> listing)
    {
        Set<SchemaTableName> found = new LinkedHashSet<>(StageTables.listViews(listing));
        views.forEach((name, entry) -> {
            if (listing.contains(name) && !found.contains(name) && keepListed(catalogs.openAs(entry.owner()), name)) {
                found.add(name);
            }
        });
        return ImmutableSet.copyOf(found);
    }

    /**
     * Makes sure that a view has its companion, without which no listing shows it as a view.
     *
     * @return whether the name is a view's
     */
    public boolean keepListed(ViewCatalog catalog, SchemaTableName name)
    {
        boolean isView = false;
        try {
            isView = catalog.isMaterializedView(name);
            if (isView) {
                StageTables.ensureCompanion(catalog.session(), catalog.iceberg(), name);
            }
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot restore the companion of materialized view %s", name);
        }
        return isView;
    }

    /**
     * Takes note of a view that a query has named, since discovery cannot find one that has lost its companion.
     */
    public void seen(MaterializedView view)
    {
        if (!views.containsKey(view.name())) {
            reload(catalogs.openAs(view.owner()), view.name());
        }
    }

    public void discover()
    {
        try {
            Sets.union(names(), list(catalogs.openAs(user), Optional.empty())).forEach(name -> reload(catalogs.openAs(user), name));
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot list the materialized views as user %s", user);
        }
    }

    /**
     * @param catalog has not loaded the view yet
     */
    public synchronized void reload(ViewCatalog catalog, SchemaTableName name)
    {
        try {
            Optional<MaterializedView> opened = readers.open(catalog, name);
            opened.ifPresent(view -> observers.forEach(observer -> observer.accept(view)));
            Entry entry = opened.map(view -> new Entry(view.stored().uuid(), view.definition())).orElse(null);
            if (!Objects.equals(views.get(name), entry)) {
                views.compute(name, (_, _) -> entry);
                listeners.forEach(listener -> listener.accept(name));
            }
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot load materialized view %s", name);
        }
    }
}
