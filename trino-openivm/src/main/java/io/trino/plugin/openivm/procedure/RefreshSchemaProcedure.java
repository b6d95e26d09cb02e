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
 * {@code system.refresh_schema}.
 */
public class RefreshSchemaProcedure
{
    private static final MethodHandle REFRESH_SCHEMA = methodHandle(
            RefreshSchemaProcedure.class,
            "refreshSchema",
            ConnectorSession.class,
            ConnectorAccessControl.class,
            String.class,
            String.class);

    private final ViewNames names;
    private final ViewCatalogFactory catalogs;
    private final Callers callers;
    private final Pipelines pipelines;
    private final Refresher refresher;
    private final ViewDirectory directory;

    @Inject
    public RefreshSchemaProcedure(
            ViewNames names,
            ViewCatalogFactory catalogs,
            Callers callers,
            Pipelines pipelines,
            Refresher refresher,
            ViewDirectory directory)
    {
        this.names = requireNonNull(names, "names is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.callers = requireNonNull(callers, "callers is null");
        this.pipelines = requireNonNull(pipelines, "pipelines is null");
        this.refresher = requireNonNull(refresher, "refresher is null");
        this.directory = requireNonNull(directory, "directory is null");
    }

    public Procedure procedure()
    {
        return new Procedure(
                "system",
                "refresh_schema",
                ImmutableList.of(new Argument("SCHEMA", VARCHAR), new Argument("MODE", VARCHAR, false, null)),
                REFRESH_SCHEMA.bindTo(this));
    }

    public void refreshSchema(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String mode)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            Optional<RefreshMode> refreshMode = Optional.ofNullable(mode).map(text -> RefreshMode.parse(text, INVALID_PROCEDURE_ARGUMENT));
            ViewCatalog catalog = catalogs.open(session);
            String name = names.resolveSchema(session, accessControl, schema);
            Set<SchemaTableName> views = accessControl.filterTables(null, directory.list(catalog, Optional.of(name)));
            Consumer<SchemaTableName> check = view -> accessControl.checkCanRefreshMaterializedView(null, view);
            views.forEach(check);

            SourceSnapshots snapshots = new SourceSnapshots();
            callers.whileRunning(session, cancellation -> pipelines.run(new Lineage(catalog), views, view ->
                    refresher.refresh(new RefreshRequest(session, view, refreshMode, Trigger.CASCADE, snapshots, check, cancellation))));
        }
    }
}
