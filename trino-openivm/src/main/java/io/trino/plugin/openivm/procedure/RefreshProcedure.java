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
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.trino.plugin.openivm.pipeline.Cascade;
import io.trino.plugin.openivm.pipeline.Lineage;
import io.trino.plugin.openivm.pipeline.Pipelines;
import io.trino.plugin.openivm.refresh.Callers;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.refresh.Refresher;
import io.trino.plugin.openivm.refresh.Trigger;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.RefreshMode;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.procedure.Procedure.Argument;

import java.lang.invoke.MethodHandle;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

import static io.trino.plugin.openivm.base.Methods.methodHandle;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

/**
 * {@code system.refresh}.
 */
public class RefreshProcedure
{
    private static final MethodHandle REFRESH = methodHandle(
            RefreshProcedure.class,
            "refresh",
            ConnectorSession.class,
            ConnectorAccessControl.class,
            String.class,
            String.class,
            String.class);

    private final ViewNames names;
    private final Callers callers;
    private final Refresher refresher;
    private final ViewCatalogFactory catalogs;
    private final Pipelines pipelines;
    private final ViewDirectory directory;

    @Inject
    public RefreshProcedure(ViewNames names, Callers callers, Refresher refresher, ViewCatalogFactory catalogs, Pipelines pipelines, ViewDirectory directory)
    {
        this.names = requireNonNull(names, "names is null");
        this.callers = requireNonNull(callers, "callers is null");
        this.refresher = requireNonNull(refresher, "refresher is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.pipelines = requireNonNull(pipelines, "pipelines is null");
        this.directory = requireNonNull(directory, "directory is null");
    }

    public Procedure procedure()
    {
        return new Procedure(
                "system",
                "refresh",
                ImmutableList.of(
                        new Argument("VIEW", VARCHAR),
                        new Argument("MODE", VARCHAR, false, null),
                        new Argument("CASCADE", VARCHAR, false, null)),
                REFRESH.bindTo(this));
    }

    public void refresh(ConnectorSession session, ConnectorAccessControl accessControl, String view, String mode, String cascade)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            Optional<RefreshMode> refreshMode = Optional.ofNullable(mode).map(text -> RefreshMode.parse(text, INVALID_PROCEDURE_ARGUMENT));
            Cascade others = cascade == null ? Cascade.NONE : Cascade.parse(cascade);
            SchemaTableName name = names.resolve(session, accessControl, view);
            accessControl.checkCanRefreshMaterializedView(null, name);

            ViewCatalog catalog = catalogs.open(session);
            Lineage lineage = new Lineage(catalog);
            Set<SchemaTableName> views = lineage.cascade(name, others, () -> accessControl.filterTables(null, directory.list(catalog, Optional.empty())));
            Consumer<SchemaTableName> check = other -> accessControl.checkCanRefreshMaterializedView(null, other);
            Sets.difference(views, ImmutableSet.of(name)).forEach(check);

            SourceSnapshots snapshots = new SourceSnapshots();
            callers.whileRunning(session, cancellation -> pipelines.run(lineage, views, next -> {
                Trigger trigger = next.equals(name) ? Trigger.MANUAL : Trigger.CASCADE;
                refresher.refresh(new RefreshRequest(session, next, refreshMode, trigger, snapshots, check, cancellation));
            }));
        }
    }
}
