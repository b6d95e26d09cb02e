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

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.MoreFiles;
import io.airlift.log.Level;
import io.airlift.log.Logging;
import io.trino.execution.QueryInfo;
import io.trino.execution.QueryStats;
import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.plugin.memory.MemoryPlugin;
import io.trino.plugin.openivm.OpenIvmConnector;
import io.trino.plugin.openivm.OpenIvmPlugin;
import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.tpcds.TpcdsPlugin;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.server.BasicQueryInfo;
import io.trino.spi.QueryId;
import io.trino.spi.connector.SchemaTableName;
import io.trino.testing.DistributedQueryRunner;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.trino.testing.TestingSession.testSessionBuilder;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * One Trino for all the tests of a JVM, with the catalogs {@code openivm}, {@code iceberg} (the stock connector
 * on the same warehouse), {@code tpch}, {@code tpcds} and {@code memory}. Tests keep apart by using a {@link TestingSchema} each.
 * It is one node, unless {@code -Dopenivm.workers} gives it workers.
 */
public final class TestingOpenIvm
        implements AutoCloseable
{
    public static final String CATALOG = "openivm";
    public static final int WORKERS = Integer.getInteger("openivm.workers", 0);

    private static final Supplier<TestingOpenIvm> SHARED = Suppliers.memoize(() -> {
        TestingOpenIvm trino = start(WORKERS);
        Runtime.getRuntime().addShutdownHook(new Thread(trino::close));
        return trino;
    });

    private final DistributedQueryRunner queryRunner;
    private final Path warehouse;
    private final TestingRefreshListener refreshes = new TestingRefreshListener();
    private final TestingClock clock = new TestingClock();

    private TestingOpenIvm(DistributedQueryRunner queryRunner, Path warehouse)
    {
        this.queryRunner = queryRunner;
        this.warehouse = warehouse;
    }

    public static TestingOpenIvm shared()
    {
        return SHARED.get();
    }

    /**
     * Another Trino than the shared one. With any workers, its coordinator does not act as one.
     */
    public static TestingOpenIvm start(int workers)
    {
        try {
            Logging.initialize().setLevel("org.apache.iceberg", Level.WARN);
            Path warehouse = Files.createTempDirectory("openivm-warehouse");
            DistributedQueryRunner queryRunner = DistributedQueryRunner.builder(testSessionBuilder().setCatalog(CATALOG).setSchema(Optional.empty()).build())
                    .setWorkerCount(workers)
                    .addCoordinatorProperty("node-scheduler.include-coordinator", String.valueOf(workers == 0))
                    .addExtraProperty("query.max-history", "300")
                    .build();
            queryRunner.registerResource(() -> MoreFiles.deleteRecursively(warehouse, ALLOW_INSECURE));

            TestingOpenIvm trino = new TestingOpenIvm(queryRunner, warehouse);
            trino.createCatalogs();
            return trino;
        }
        catch (Exception e) {
            throw new IllegalStateException("Cannot start Trino", e);
        }
    }

    private void createCatalogs()
    {
        queryRunner.installPlugin(new OpenIvmPlugin(binder -> {
            newSetBinder(binder, RefreshListener.class).addBinding().toInstance(refreshes);
            newOptionalBinder(binder, Clock.class).setBinding().toInstance(clock);
        }));
        queryRunner.installPlugin(new IcebergPlugin());
        queryRunner.installPlugin(new TpchPlugin());
        queryRunner.installPlugin(new TpcdsPlugin());
        queryRunner.installPlugin(new MemoryPlugin());

        createCatalog(CATALOG, ImmutableMap.of());
        queryRunner.createCatalog("iceberg", "iceberg", warehouseProperties());
        queryRunner.createCatalog("tpch", "tpch");
        queryRunner.createCatalog("tpcds", "tpcds");
        queryRunner.createCatalog("memory", "memory");
        queryRunner.execute("CREATE SCHEMA memory.functions");
    }

    /**
     * Another OpenIVM catalog on the same warehouse. It shares no memory with the first, like a second coordinator.
     */
    public void createCatalog(String name, Map<String, String> properties)
    {
        queryRunner.createCatalog(name, "openivm", ImmutableMap.<String, String>builder()
                .putAll(warehouseProperties())
                .put("openivm.source-catalogs", name.equals(CATALOG) ? "iceberg" : "iceberg," + CATALOG)
                // Tests count files and statements, so only those that ask for background work get any
                .put("openivm.upkeep.enabled", "false")
                .put("openivm.scheduler.paused", String.valueOf(!name.equals(CATALOG)))
                .putAll(properties)
                .buildKeepingLast());
    }

    private Map<String, String> warehouseProperties()
    {
        return ImmutableMap.<String, String>builder()
                .put("iceberg.catalog.type", "TESTING_FILE_METASTORE")
                .put("hive.metastore.catalog.dir", "local:///")
                .put("fs.local.enabled", "true")
                .put("local.location", warehouse.toString())
                .put("iceberg.extended-statistics.collect-on-write", "false")
                .put("iceberg.expire-snapshots.min-retention", "0s")
                .put("iceberg.remove-orphan-files.min-retention", "0s")
                .put("iceberg.allowed-extra-properties", "*")
                .put("iceberg.register-table-procedure.enabled", "true")
                .buildOrThrow();
    }

    @Override
    public void close()
    {
        queryRunner.close();
    }

    public DistributedQueryRunner queryRunner()
    {
        return queryRunner;
    }

    public Path warehouse()
    {
        return warehouse;
    }

    public Path localFile(String location)
    {
        return warehouse.resolve(location.replaceFirst("^local:/+", ""));
    }

    public TestingRefreshListener refreshes()
    {
        return refreshes;
    }

    /**
     * The clock that refreshes and freshness go by. It does not move the engine's {@code now()}.
     */
    public TestingClock clock()
    {
        return clock;
    }

    /**
     * A component of the catalog {@code openivm}.
     */
    public <T> T getInstance(Class<T> type)
    {
        return ((OpenIvmConnector) queryRunner.getCoordinator().getConnector(CATALOG)).getInjector().getInstance(type);
    }

    /**
     * The recent statements that any catalog sent on behalf of a view, oldest first.
     */
    public List<BasicQueryInfo> statementsFor(SchemaTableName view)
    {
        return queryRunner.getCoordinator().getDispatchManager().getQueries().stream()
                .filter(query -> query.getSession().getClientTags().contains("openivm:" + view))
                .sorted(Comparator.comparing(query -> query.getQueryStats().getCreateTime()))
                .collect(toImmutableList());
    }

    public QueryStats finalStatistics(QueryId queryId)
    {
        Supplier<QueryInfo> query = () -> queryRunner.getCoordinator().getFullQueryInfo(queryId);
        assertEventually(() -> assertThat(query.get().isFinalQueryInfo()).isTrue());
        return query.get().getQueryStats();
    }
}
