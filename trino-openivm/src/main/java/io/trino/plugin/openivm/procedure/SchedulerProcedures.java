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
package io.trino.plugin.openivm.procedure;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.trino.plugin.openivm.scheduler.BackgroundRefresher;
import io.trino.plugin.openivm.scheduler.Scheduler;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.procedure.Procedure.Argument;

import java.lang.invoke.MethodHandle;

import static io.trino.plugin.openivm.base.Methods.methodHandle;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

/**
 * {@code system.pause_scheduler}, {@code system.resume_scheduler} and {@code system.cancel_refresh}.
 */
public class SchedulerProcedures
{
    private static final MethodHandle PAUSE = methodHandle(SchedulerProcedures.class, "pause");
    private static final MethodHandle RESUME = methodHandle(SchedulerProcedures.class, "resume");
    private static final MethodHandle CANCEL = methodHandle(
            SchedulerProcedures.class,
            "cancel",
            ConnectorSession.class,
            ConnectorAccessControl.class,
            String.class);

    private final ViewNames names;
    private final ViewCatalogFactory catalogs;
    private final Scheduler scheduler;
    private final BackgroundRefresher refresher;

    @Inject
    public SchedulerProcedures(ViewNames names, ViewCatalogFactory catalogs, Scheduler scheduler, BackgroundRefresher refresher)
    {
        this.names = requireNonNull(names, "names is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.scheduler = requireNonNull(scheduler, "scheduler is null");
        this.refresher = requireNonNull(refresher, "refresher is null");
    }

    public Procedure pauseProcedure()
    {
        return new Procedure("system", "pause_scheduler", ImmutableList.of(), PAUSE.bindTo(this));
    }

    public Procedure resumeProcedure()
    {
        return new Procedure("system", "resume_scheduler", ImmutableList.of(), RESUME.bindTo(this));
    }

    public Procedure cancelProcedure()
    {
        return new Procedure("system", "cancel_refresh", ImmutableList.of(new Argument("VIEW", VARCHAR)), CANCEL.bindTo(this));
    }

    public void pause()
    {
        scheduler.setPaused(true);
    }

    public void resume()
    {
        scheduler.setPaused(false);
    }

    public void cancel(ConnectorSession session, ConnectorAccessControl accessControl, String view)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            SchemaTableName name = names.resolve(session, accessControl, view);
            accessControl.checkCanRefreshMaterializedView(null, name);
            if (!refresher.cancel(catalogs.open(session).get(name).name())) {
                throw new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        ("No background refresh of materialized view %s is running on this coordinator. "
                                + "To stop a refresh that a query asked for, cancel that query").formatted(name));
            }
        }
    }
}
