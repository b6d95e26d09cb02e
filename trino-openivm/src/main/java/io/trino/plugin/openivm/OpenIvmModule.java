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

import com.google.inject.Binder;
import com.google.inject.Module;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.plugin.openivm.base.OpenIvmConfig;
import io.trino.plugin.openivm.base.OpenIvmSessionProperties;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.plugin.openivm.client.TrinoClientConfig;
import io.trino.plugin.openivm.cost.Measurements;
import io.trino.plugin.openivm.metadata.OpenIvmMetadataFactory;
import io.trino.plugin.openivm.metadata.PropertyChecks;
import io.trino.plugin.openivm.metadata.RoutineGuards;
import io.trino.plugin.openivm.metadata.ViewDefinitions;
import io.trino.plugin.openivm.metadata.ViewEdits;
import io.trino.plugin.openivm.plan.EngineFunctions;
import io.trino.plugin.openivm.plan.EngineTypes;
import io.trino.plugin.openivm.plan.PlanCache;
import io.trino.plugin.openivm.procedure.RefreshProcedure;
import io.trino.plugin.openivm.procedure.ViewNames;
import io.trino.plugin.openivm.refresh.Callers;
import io.trino.plugin.openivm.refresh.Frontiers;
import io.trino.plugin.openivm.refresh.RefreshAttempts;
import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.openivm.refresh.RefreshPlanner;
import io.trino.plugin.openivm.refresh.RefreshStatement;
import io.trino.plugin.openivm.refresh.Refresher;
import io.trino.plugin.openivm.refresh.ViewLocks;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.Rights;
import io.trino.plugin.openivm.view.SourceRetention;
import io.trino.plugin.openivm.view.UserGroups;
import io.trino.plugin.openivm.view.UserSessions;
import io.trino.plugin.openivm.view.ViewCatalogFactory;

import java.time.Clock;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public class OpenIvmModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(OpenIvmConfig.class);
        newSetBinder(binder, SessionPropertiesProvider.class).addBinding().to(OpenIvmSessionProperties.class).in(SINGLETON);
        newOptionalBinder(binder, Clock.class).setDefault().toInstance(Clock.systemUTC());

        configBinder(binder).bindConfig(TrinoClientConfig.class);
        binder.bind(TrinoClient.class).in(SINGLETON);

        binder.bind(UserGroups.class).in(SINGLETON);
        binder.bind(UserSessions.class).in(SINGLETON);
        binder.bind(ViewCatalogFactory.class).in(SINGLETON);
        binder.bind(Grants.class).in(SINGLETON);
        binder.bind(Rights.class).in(SINGLETON);
        binder.bind(SourceRetention.class).in(SINGLETON);

        binder.bind(EngineFunctions.class).in(SINGLETON);
        binder.bind(EngineTypes.class).in(SINGLETON);
        binder.bind(PlanCache.class).in(SINGLETON);

        binder.bind(Inspector.class).in(SINGLETON);
        binder.bind(FreshnessChecker.class).in(SINGLETON);

        newSetBinder(binder, RefreshListener.class);
        binder.bind(Frontiers.class).in(SINGLETON);
        binder.bind(Measurements.class).in(SINGLETON);
        binder.bind(RefreshPlanner.class).in(SINGLETON);
        binder.bind(ViewEdits.class).in(SINGLETON);
        binder.bind(RefreshAttempts.class).in(SINGLETON);
        binder.bind(ViewLocks.class).in(SINGLETON);
        binder.bind(Refresher.class).in(SINGLETON);

        binder.bind(Callers.class).in(SINGLETON);
        binder.bind(ViewNames.class).in(SINGLETON);
        binder.bind(RefreshProcedure.class).in(SINGLETON);
        binder.bind(RefreshStatement.class).in(SINGLETON);

        binder.bind(PropertyChecks.class).in(SINGLETON);
        binder.bind(ViewDefinitions.class).in(SINGLETON);
        binder.bind(RoutineGuards.class).in(SINGLETON);
        binder.bind(OpenIvmMetadataFactory.class).in(SINGLETON);
        binder.bind(OpenIvmConnector.class).in(SINGLETON);
    }
}
