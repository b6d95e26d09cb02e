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
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.spi.BindingException;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.plan.EngineFunctions;
import io.trino.plugin.openivm.plan.EngineTypes;
import io.trino.plugin.openivm.plan.RowChecks;
import io.trino.plugin.openivm.refresh.Callers;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.refresh.Refresher;
import io.trino.plugin.openivm.refresh.Trigger;
import io.trino.plugin.openivm.source.SourceSnapshots;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.procedure.Procedure.Argument;

import java.lang.invoke.MethodHandle;
import java.util.Optional;
import java.util.function.Consumer;

import static io.trino.plugin.openivm.base.Methods.methodHandle;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

/**
 * {@code thaw}: a refresh for which some of the frozen rows do not count as frozen.
 */
public class ThawProcedure
{
    private static final MethodHandle THAW = methodHandle(
            ThawProcedure.class,
            "thaw",
            ConnectorSession.class,
            ConnectorAccessControl.class,
            String.class,
            String.class);

    private final ViewNames names;
    private final Callers callers;
    private final Refresher refresher;
    private final ViewCatalogFactory catalogs;
    private final Grants grants;
    private final RowChecks checks;

    @Inject
    public ThawProcedure(
            ViewNames names,
            Callers callers,
            Refresher refresher,
            ViewCatalogFactory catalogs,
            Grants grants,
            EngineTypes types,
            EngineFunctions functions)
    {
        this.names = requireNonNull(names, "names is null");
        this.callers = requireNonNull(callers, "callers is null");
        this.refresher = requireNonNull(refresher, "refresher is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.grants = requireNonNull(grants, "grants is null");
        this.checks = new RowChecks(types, functions);
    }

    public Procedure procedure()
    {
        return new Procedure("system", "thaw", ImmutableList.of(new Argument("VIEW", VARCHAR), new Argument("PREDICATE", VARCHAR)), THAW.bindTo(this));
    }

    public void thaw(ConnectorSession session, ConnectorAccessControl accessControl, String view, String predicate)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            SchemaTableName name = names.resolve(session, accessControl, view);
            Consumer<SchemaTableName> check = other -> accessControl.checkCanRefreshMaterializedView(null, other);
            check.accept(name);
            callers.whileRunning(session, cancellation -> {
                Optional<RowPredicate> rows = Optional.of(rowsToThaw(catalogs.open(session), name, predicate, cancellation));
                refresher.refresh(new RefreshRequest(session, name, Optional.empty(), Trigger.MANUAL, new SourceSnapshots(), check, cancellation, rows));
            });
        }
    }

    private RowPredicate rowsToThaw(ViewCatalog catalog, SchemaTableName name, String text, Cancellation cancellation)
    {
        MaterializedView view = catalog.get(name);
        if (view.options().frozenWhere().isEmpty()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "Materialized view %s has no frozen_where, so no row of it is frozen. Refresh it instead".formatted(name));
        }
        if (text == null) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "The predicate must not be null. Give 'true' to thaw every row");
        }
        try (Grant grant = grants.open(name, view.definition(), cancellation)) {
            RowPredicate predicate = RowPredicate.parse(text);
            checks.checkFreezingPredicate(grant.context(), predicate, catalog.fields(name).orElseThrow());
            return predicate;
        }
        catch (BindingException e) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "Cannot thaw materialized view %s where '%s': %s".formatted(name, text, e.getMessage()), e);
        }
    }
}
