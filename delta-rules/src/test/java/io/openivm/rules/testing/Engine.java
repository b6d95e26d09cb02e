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
package io.openivm.rules.testing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Streams;
import io.openivm.rules.function.DeltaFunctions;
import io.trino.Session;
import io.trino.cost.CachingTableStatsProvider;
import io.trino.metadata.FunctionResolver;
import io.trino.metadata.InternalFunctionBundle;
import io.trino.operator.OutputFactory;
import io.trino.plugin.tpcds.TpcdsPlugin;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.spi.Page;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import io.trino.spi.function.FunctionMetadata;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.Type;
import io.trino.sql.PlannerContext;
import io.trino.sql.analyzer.Analysis;
import io.trino.sql.analyzer.AnalyzerFactory;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.planner.LogicalPlanner;
import io.trino.sql.planner.Plan;
import io.trino.sql.planner.PlanNodeIdAllocator;
import io.trino.sql.planner.optimizations.PlanOptimizer;
import io.trino.sql.planner.sanity.PlanSanityChecker;
import io.trino.sql.rewrite.StatementRewrite;
import io.trino.sql.tree.QualifiedName;
import io.trino.testing.PageConsumerOperator.PageConsumerOutputFactory;
import io.trino.testing.PlanTester;
import io.trino.type.TypeCoercion;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.execution.querystats.PlanOptimizersStatsCollector.createPlanOptimizersStatsCollector;
import static io.trino.execution.warnings.WarningCollector.NOOP;
import static io.trino.sql.analyzer.StatementAnalyzerFactory.createTestingStatementAnalyzerFactory;
import static io.trino.testing.TestingSession.testSessionBuilder;

/**
 * The one Trino of this JVM: its analyzer, optimizer and operators, run on the calling thread with no server.
 */
final class Engine
{
    static final Engine INSTANCE = new Engine();

    private final Map<String, Database> databases = new MapMaker().weakValues().makeMap();
    private final AtomicLong nextDatabase = new AtomicLong();
    private final SqlParser parser = new SqlParser();
    private final PlanTester trino = PlanTester.create(sessionBuilder().build());
    private final PlannerContext context = trino.getPlannerContext();
    private final AnalyzerFactory analyzers = new AnalyzerFactory(
            createTestingStatementAnalyzerFactory(context, trino.getAccessControl(), trino.getTablePropertyManager(), trino.getAnalyzePropertyManager()),
            new StatementRewrite(ImmutableSet.of()),
            context.getTracer());
    private final List<PlanOptimizer> optimizers = trino.getPlanOptimizers(true);

    private Engine()
    {
        InternalFunctionBundle.InternalFunctionBundleBuilder functions = InternalFunctionBundle.builder();
        DeltaFunctions.classes().forEach(functions::functions);
        trino.addFunctions(functions.build());
        trino.createCatalog(Database.CATALOG, new PageConnectorFactory(databases::get), ImmutableMap.of());
        trino.installPlugin(new TpchPlugin());
        trino.createCatalog("tpch", "tpch", ImmutableMap.of("tpch.splits-per-node", "1", "tpch.column-naming", "STANDARD"));
        trino.installPlugin(new TpcdsPlugin());
        trino.createCatalog("tpcds", "tpcds", ImmutableMap.of("tpcds.splits-per-node", "1"));
    }

    String register(Database database)
    {
        String id = "database" + nextDatabase.incrementAndGet();
        databases.put(id, database);
        return id;
    }

    Session.SessionBuilder sessionBuilder()
    {
        return testSessionBuilder()
                .setCatalog(Database.CATALOG)
                .setSchema(Database.SCHEMA)
                .setTimeZoneKey(TimeZoneKey.UTC_KEY)
                .setSystemProperty("task_concurrency", "1")
                .setSystemProperty("join_reordering_strategy", "ELIMINATE_CROSS_JOINS");
    }

    Type type(String text)
    {
        return context.getTypeManager().fromSqlType(text);
    }

    boolean canCoerce(Type from, Type to)
    {
        return new TypeCoercion(context.getTypeManager()::getType).canCoerce(from, to);
    }

    List<ColumnMetadata> describe(Session session, String sql)
    {
        return trino.inTransaction(session, transaction -> {
            return columns(analyze(transaction, sql));
        });
    }

    List<FunctionMetadata> functions(Session session, QualifiedName name)
    {
        return trino.inTransaction(session, transaction -> {
            return FunctionResolver.toPath(transaction, name, trino.getAccessControl()).stream()
                    .flatMap(candidate -> context.getMetadata().getFunctions(transaction, candidate).stream())
                    .map(function -> function.functionMetadata())
                    .collect(toImmutableList());
        });
    }

    Collection<FunctionMetadata> builtins(Session session)
    {
        return trino.inTransaction(session, transaction -> {
            return context.getMetadata().listGlobalFunctions(transaction);
        });
    }

    Rows execute(Session session, String sql)
    {
        Collector collector = new Collector();
        return trino.executePlan(
                outer -> {
                    // The tester runs every plan in its default session, whose query and transaction the planning session joins
                    Session transaction = Session.builder(session)
                            .setQueryId(outer.getQueryId())
                            .build()
                            .beginTransactionId(outer.getRequiredTransactionId(), trino.getTransactionManager(), trino.getAccessControl());
                    Analysis analysis = analyze(transaction, sql);
                    collector.columns = columns(analysis);
                    return plan(transaction, analysis, optimizers, true);
                },
                collector);
    }

    /**
     * The number of stages that a cluster would run a query in.
     */
    int countStages(Session session, String sql)
    {
        return trino.inTransaction(session, transaction -> {
            Plan plan = plan(transaction, analyze(transaction, sql), trino.getPlanOptimizers(false), false);
            return trino.createSubPlans(transaction, plan, false).getAllFragments().size();
        });
    }

    private Analysis analyze(Session session, String sql)
    {
        return analyzers.createAnalyzer(session, ImmutableList.of(), ImmutableMap.of(), NOOP, createPlanOptimizersStatsCollector())
                .analyze(parser.createStatement(sql));
    }

    private Plan plan(Session session, Analysis analysis, List<PlanOptimizer> optimizers, boolean singleNode)
    {
        LogicalPlanner planner = new LogicalPlanner(
                session,
                optimizers,
                new PlanSanityChecker(singleNode),
                new PlanNodeIdAllocator(),
                context,
                trino.getStatsCalculator(),
                trino.getCostCalculator(),
                NOOP,
                createPlanOptimizersStatsCollector(),
                new CachingTableStatsProvider(context.getMetadata(), session, () -> false));
        return planner.plan(analysis, LogicalPlanner.Stage.OPTIMIZED_AND_VALIDATED, false);
    }

    private static List<ColumnMetadata> columns(Analysis analysis)
    {
        return Streams.mapWithIndex(
                        analysis.getOutputDescriptor().getVisibleFields().stream(),
                        (field, index) -> new ColumnMetadata(field.getName().orElse("_col" + index), field.getType()))
                .collect(toImmutableList());
    }

    private static final class Collector
            implements PlanTester.Output<Rows>
    {
        private final List<Page> pages = new ArrayList<>();
        private List<ColumnMetadata> columns;

        @Override
        public OutputFactory outputFactory()
        {
            return new PageConsumerOutputFactory(_ -> pages::add);
        }

        @Override
        public Rows result(List<String> columnNames)
        {
            return Rows.of(columns, pages);
        }
    }

    private record PageConnectorFactory(Function<String, Database> databases)
            implements ConnectorFactory
    {
        @Override
        public String getName()
        {
            return "pages";
        }

        @Override
        public Connector create(String catalogName, Map<String, String> config, ConnectorContext context)
        {
            return new PageConnector(databases);
        }
    }
}
