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
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.refresh.Callers;
import io.trino.plugin.openivm.upkeep.Purge;
import io.trino.plugin.openivm.upkeep.ViewUpkeep;
import io.trino.plugin.openivm.verify.Verifier;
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
import java.util.List;
import java.util.function.BiConsumer;

import static io.trino.plugin.openivm.base.Methods.methodHandle;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_NOT_VERIFIABLE;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_VERIFICATION_FAILED;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

/**
 * {@code system.verify} and {@code system.tidy}. Both work as the view's owner, for those who may refresh the view.
 */
public class MaintenanceProcedures
{
    private static final MethodHandle VERIFY = methodHandle(
            MaintenanceProcedures.class,
            "verify",
            ConnectorSession.class,
            ConnectorAccessControl.class,
            String.class);
    private static final MethodHandle TIDY = methodHandle(
            MaintenanceProcedures.class,
            "tidy",
            ConnectorSession.class,
            ConnectorAccessControl.class,
            String.class,
            boolean.class);

    private final ViewNames names;
    private final ViewCatalogFactory catalogs;
    private final Callers callers;
    private final Verifier verifier;
    private final ViewUpkeep upkeep;
    private final Purge purge;

    @Inject
    public MaintenanceProcedures(ViewNames names, ViewCatalogFactory catalogs, Callers callers, Verifier verifier, ViewUpkeep upkeep, Purge purge)
    {
        this.names = requireNonNull(names, "names is null");
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.callers = requireNonNull(callers, "callers is null");
        this.verifier = requireNonNull(verifier, "verifier is null");
        this.upkeep = requireNonNull(upkeep, "upkeep is null");
        this.purge = requireNonNull(purge, "purge is null");
    }

    public Procedure verifyProcedure()
    {
        return new Procedure("system", "verify", ImmutableList.of(new Argument("VIEW", VARCHAR)), VERIFY.bindTo(this));
    }

    public Procedure tidyProcedure()
    {
        List<Argument> arguments = ImmutableList.of(new Argument("VIEW", VARCHAR), new Argument("PURGE", BOOLEAN, false, false));
        return new Procedure("system", "tidy", arguments, TIDY.bindTo(this));
    }

    public void verify(ConnectorSession session, ConnectorAccessControl accessControl, String view)
    {
        run(session, accessControl, view, "Verification failed for materialized view ", (found, cancellation) -> {
            ViewCatalog catalog = catalogs.openAs(found.owner());
            boolean isOwner = session.getUser().equals(found.owner());
            try {
                verifier.verify(catalog, catalog.get(found.name()), isOwner, cancellation);
            }
            catch (TrinoException e) {
                if (isOwner || Failures.hasCode(e, OPENIVM_VERIFICATION_FAILED, OPENIVM_NOT_VERIFIABLE)) {
                    throw e;
                }
                // The error of a statement may quote data
                throw new TrinoException(e::getErrorCode, e.getErrorCode().getName() + ". The view's owner can see the details");
            }
        });
    }

    public void tidy(ConnectorSession session, ConnectorAccessControl accessControl, String view, boolean purges)
    {
        run(session, accessControl, view, purges ? "Cannot purge materialized view " : "Cannot tidy materialized view ", (found, cancellation) -> {
            upkeep.everything(found, cancellation);
            if (purges) {
                purge.run(found, cancellation);
            }
        });
    }

    private void run(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            String argument,
            String action,
            BiConsumer<MaterializedView, Cancellation> work)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            SchemaTableName name = names.resolve(session, accessControl, argument);
            accessControl.checkCanRefreshMaterializedView(null, name);
            MaterializedView view = catalogs.open(session).get(name);
            try {
                callers.whileRunning(session, cancellation -> work.accept(view, cancellation));
            }
            catch (RuntimeException e) {
                throw Failures.explain(action + name, e);
            }
        }
    }
}
