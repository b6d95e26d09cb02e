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
package io.trino.plugin.openivm;

import com.google.common.collect.ImmutableList;
import com.google.inject.AbstractModule;
import com.google.inject.multibindings.Multibinder;
import io.trino.plugin.openivm.base.BackgroundConfig;
import io.trino.plugin.openivm.base.BackgroundWrites;
import io.trino.plugin.openivm.explain.ExplainSplitManager;
import io.trino.plugin.openivm.feed.ChangeFeeds;
import io.trino.plugin.openivm.feed.NetChanges;
import io.trino.plugin.openivm.history.RefreshHistory;
import io.trino.plugin.openivm.live.DryRuns;
import io.trino.plugin.openivm.live.LiveReads;
import io.trino.plugin.openivm.live.PendingRows;
import io.trino.plugin.openivm.metrics.Metrics;
import io.trino.plugin.openivm.metrics.RefreshTracing;
import io.trino.plugin.openivm.pipeline.Pipelines;
import io.trino.plugin.openivm.pipeline.RefreshTimes;
import io.trino.plugin.openivm.procedure.AcknowledgeProcedure;
import io.trino.plugin.openivm.procedure.ChangesFunction;
import io.trino.plugin.openivm.procedure.GraphFunction;
import io.trino.plugin.openivm.procedure.MaintenanceProcedures;
import io.trino.plugin.openivm.procedure.Procedures;
import io.trino.plugin.openivm.procedure.RefreshSchemaProcedure;
import io.trino.plugin.openivm.procedure.SchedulerProcedures;
import io.trino.plugin.openivm.procedure.ThawProcedure;
import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.openivm.refresh.Replanner;
import io.trino.plugin.openivm.scheduler.BackgroundRefresher;
import io.trino.plugin.openivm.scheduler.Scheduler;
import io.trino.plugin.openivm.system.ConsumersTable;
import io.trino.plugin.openivm.system.DependenciesTable;
import io.trino.plugin.openivm.system.Flowcharts;
import io.trino.plugin.openivm.system.IndexesTable;
import io.trino.plugin.openivm.system.RefreshHistoryTable;
import io.trino.plugin.openivm.system.RefreshStepsTable;
import io.trino.plugin.openivm.system.SelectedFiles;
import io.trino.plugin.openivm.system.ViewTables;
import io.trino.plugin.openivm.system.ViewsTable;
import io.trino.plugin.openivm.system.VisibleViews;
import io.trino.plugin.openivm.upkeep.ConsumedSnapshots;
import io.trino.plugin.openivm.upkeep.CurrentReaders;
import io.trino.plugin.openivm.upkeep.Purge;
import io.trino.plugin.openivm.upkeep.SnapshotLeases;
import io.trino.plugin.openivm.upkeep.TableUpkeep;
import io.trino.plugin.openivm.upkeep.UpkeepQueue;
import io.trino.plugin.openivm.upkeep.UpkeepStatements;
import io.trino.plugin.openivm.upkeep.ViewUpkeep;
import io.trino.plugin.openivm.verify.Verifier;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.plugin.openivm.view.ViewReaders;
import io.trino.spi.connector.SystemTable;

import java.util.List;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

/**
 * What runs and watches refreshes: pipelines, the scheduler, upkeep, live reads, history and metrics.
 */
public class OperationsModule
        extends AbstractModule
{
    @Override
    protected void configure()
    {
        configBinder(binder()).bindConfig(BackgroundConfig.class);
        bind(BackgroundWrites.class).in(SINGLETON);
        bind(ViewReaders.class).in(SINGLETON);
        bind(ViewDirectory.class).in(SINGLETON);
        bind(Pipelines.class).in(SINGLETON);
        bind(BackgroundRefresher.class).in(SINGLETON);
        bind(Scheduler.class).in(SINGLETON);
        bind(TableUpkeep.class).in(SINGLETON);
        bind(ConsumedSnapshots.class).in(SINGLETON);
        bind(SnapshotLeases.class).in(SINGLETON);
        bind(UpkeepStatements.class).in(SINGLETON);
        bind(Replanner.class).in(SINGLETON);
        bind(ViewUpkeep.class).in(SINGLETON);
        bind(CurrentReaders.class).in(SINGLETON);
        bind(Purge.class).in(SINGLETON);
        bind(NetChanges.class).in(SINGLETON);
        bind(ChangeFeeds.class).in(SINGLETON);

        bind(DryRuns.class).in(SINGLETON);
        bind(LiveReads.class).in(SINGLETON);
        bind(PendingRows.class).in(SINGLETON);
        bind(Verifier.class).in(SINGLETON);
        bind(ExplainSplitManager.class).in(SINGLETON);

        Multibinder<RefreshListener> listeners = newSetBinder(binder(), RefreshListener.class);
        List<Class<? extends RefreshListener>> listenerClasses = ImmutableList.of(
                RefreshHistory.class,
                RefreshTimes.class,
                Metrics.class,
                RefreshTracing.class,
                UpkeepQueue.class);
        for (Class<? extends RefreshListener> listener : listenerClasses) {
            bind(listener).in(SINGLETON);
            listeners.addBinding().to(listener);
        }

        bind(VisibleViews.class).in(SINGLETON);
        bind(SelectedFiles.class).in(SINGLETON);
        bind(ViewTables.class).in(SINGLETON);
        bind(Flowcharts.class).in(SINGLETON);
        Multibinder<SystemTable> systemTables = newSetBinder(binder(), SystemTable.class);
        systemTables.addBinding().to(ViewsTable.class).in(SINGLETON);
        systemTables.addBinding().to(RefreshHistoryTable.class).in(SINGLETON);
        systemTables.addBinding().to(RefreshStepsTable.class).in(SINGLETON);
        systemTables.addBinding().to(DependenciesTable.class).in(SINGLETON);
        systemTables.addBinding().to(ConsumersTable.class).in(SINGLETON);
        systemTables.addBinding().to(IndexesTable.class).in(SINGLETON);

        bind(RefreshSchemaProcedure.class).in(SINGLETON);
        bind(ThawProcedure.class).in(SINGLETON);
        bind(SchedulerProcedures.class).in(SINGLETON);
        bind(MaintenanceProcedures.class).in(SINGLETON);
        bind(AcknowledgeProcedure.class).in(SINGLETON);
        bind(Procedures.class).in(SINGLETON);
        bind(ChangesFunction.class).in(SINGLETON);
        bind(GraphFunction.class).in(SINGLETON);
    }
}
