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
package io.trino.plugin.openivm.metadata;

import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.procedure.Procedure;

import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Map;

import static com.google.common.base.Strings.isNullOrEmpty;
import static io.trino.plugin.openivm.base.Methods.methodHandle;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.permuteArguments;
import static java.util.Objects.requireNonNull;

/**
 * Keeps the embedded connector's procedures and table functions off the tables of views.
 * They take a schema and a table as their first two arguments, and go to the metastore without asking the metadata.
 */
public class RoutineGuards
{
    private static final MethodHandle CHECK = methodHandle(RoutineGuards.class, "check", ConnectorSession.class, String.class, String.class);

    private final ViewCatalogFactory catalogs;

    @Inject
    public RoutineGuards(ViewCatalogFactory catalogs)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
    }

    public Procedure guard(Procedure procedure)
    {
        MethodHandle target = procedure.getMethodHandle();
        List<Class<?>> parameters = target.type().parameterList();
        int schema = parameters.indexOf(String.class);
        int session = parameters.indexOf(ConnectorSession.class);
        MethodHandle check = permuteArguments(CHECK.bindTo(this), target.type().changeReturnType(void.class), session, schema, schema + 1);
        MethodHandle guarded = foldArguments(target, check);
        return new Procedure(procedure.getSchema(), procedure.getName(), procedure.getArguments(), guarded, procedure.requiresNamedArguments());
    }

    public ConnectorTableFunction guard(ConnectorTableFunction function)
    {
        ReturnTypeSpecification returnType = function.getReturnTypeSpecification();
        return new AbstractConnectorTableFunction(function.getSchema(), function.getName(), function.getArguments(), returnType, function.getDescription())
        {
            @Override
            public TableFunctionAnalysis analyze(
                    ConnectorSession session,
                    ConnectorTransactionHandle transaction,
                    Map<String, Argument> arguments,
                    ConnectorAccessControl accessControl)
            {
                check(session, text(arguments.get(getArguments().get(0).getName())), text(arguments.get(getArguments().get(1).getName())));
                return function.analyze(session, transaction, arguments, accessControl);
            }
        };
    }

    public void check(ConnectorSession session, String schema, String table)
    {
        // The routine itself reports a missing argument
        if (!isNullOrEmpty(schema) && !isNullOrEmpty(table)) {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                Guards.checkOrdinaryName(catalogs.openIgnoringUnreadable(session), new SchemaTableName(schema, table));
            }
        }
    }

    private static String text(Argument argument)
    {
        return argument instanceof ScalarArgument scalar && scalar.getValue() instanceof Slice value ? value.toStringUtf8() : null;
    }
}
