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
package io.trino.plugin.openivm.plan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import io.openivm.rules.bind.ClockConversions;
import io.openivm.rules.spi.FunctionTraits;
import io.openivm.rules.spi.TableName;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.plugin.openivm.client.TrinoClient;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.CurrentDate;
import io.trino.sql.tree.CurrentTime;
import io.trino.sql.tree.CurrentTimestamp;
import io.trino.sql.tree.CurrentUser;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.LocalTime;
import io.trino.sql.tree.LocalTimestamp;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.ShowCreate;
import io.trino.sql.tree.ShowFunctions;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.spi.StandardErrorCode.ABANDONED_QUERY;
import static io.trino.spi.StandardErrorCode.ADMINISTRATIVELY_KILLED;
import static io.trino.spi.StandardErrorCode.ADMINISTRATIVELY_PREEMPTED;
import static io.trino.spi.StandardErrorCode.CATALOG_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.GENERIC_INTERNAL_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_FOUND;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.QUERY_REJECTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.USER_CANCELED;
import static io.trino.sql.SqlFormatter.formatSql;
import static io.trino.sql.util.AstUtils.preOrder;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * Asks the engine about functions.
 */
public class EngineFunctions
{
    private static final SqlParser PARSER = new SqlParser();
    private static final FunctionTraits PURE_SCALAR = new FunctionTraits(false, true);
    private static final FunctionTraits VOLATILE_SCALAR = new FunctionTraits(false, false);
    private static final ErrorCodeSupplier[] STOPPED = {USER_CANCELED, ABANDONED_QUERY, ADMINISTRATIVELY_KILLED, ADMINISTRATIVELY_PREEMPTED, QUERY_REJECTED};
    private static final Set<String> CLOCK_AND_SESSION_FUNCTIONS = ImmutableSet.of("now", "current_timezone", "current_groups");

    private final TrinoClient client;
    private final AtomicReference<Map<String, FunctionTraits>> builtins = new AtomicReference<>();

    @Inject
    public EngineFunctions(TrinoClient client)
    {
        this.client = requireNonNull(client, "client is null");
    }

    /**
     * @param definitions receives the fingerprint of each function of a catalog that the name may stand for or lead to
     */
    FunctionTraits traits(StatementContext context, QualifiedName name, Map<TableName, String> definitions)
    {
        FunctionTraits traits = PURE_SCALAR;
        if (name.getPrefix().map(prefix -> prefix.getSuffix().equals("builtin")).orElse(true)) {
            // The engine does not list hidden functions; of those, only its own internal ones depend on the session
            traits = builtins(context).getOrDefault(name.getSuffix(), name.getSuffix().startsWith("$") ? VOLATILE_SCALAR : PURE_SCALAR);
        }
        for (TableName candidate : candidates(context, name)) {
            // Otherwise any path would make every call of sum cost a statement at each refresh, and a right to see its definition
            if (name.getPrefix().isPresent() || !builtins(context).containsKey(name.getSuffix()) || isListed(context, candidate)) {
                traits = merge(traits, catalogFunction(context, candidate, definitions));
            }
        }
        return traits;
    }

    boolean succeeds(StatementContext context, Query constants)
    {
        try {
            client.execute(context, formatSql(constants));
            return true;
        }
        catch (TrinoException e) {
            context.cancellation().throwIfCancelled();
            // Some functions report an overflow as an internal error. Any other failure says nothing of the constants.
            boolean isUserError = e.getErrorCode().getType() == ErrorType.USER_ERROR && !Failures.hasCode(e, STOPPED);
            if (isUserError || Failures.hasCode(e, GENERIC_INTERNAL_ERROR)) {
                return false;
            }
            throw e;
        }
    }

    boolean hasBuiltin(StatementContext context, String name)
    {
        return builtins(context).containsKey(name);
    }

    boolean isBuiltin(StatementContext context, QualifiedName name)
    {
        return candidates(context, name).isEmpty();
    }

    /**
     * A SQL function that was created, redefined or dropped since. It takes a statement for each.
     */
    public Optional<TableName> findChanged(StatementContext context, List<Dependencies.Fingerprinted> functions)
    {
        return functions.stream()
                .filter(function -> !function.fingerprint().equals(fingerprint(sqlDefinitions(context, function.name()))))
                .map(Dependencies.Fingerprinted::name)
                .findFirst();
    }

    private static String fingerprint(Optional<List<String>> definitions)
    {
        return Fingerprints.of(definitions.orElse(ImmutableList.of("unknown")));
    }

    private FunctionTraits catalogFunction(StatementContext context, TableName function, Map<TableName, String> definitions)
    {
        Optional<List<String>> bodies = sqlDefinitions(context, function);
        definitions.put(function, fingerprint(bodies));
        if (bodies.isEmpty()) {
            return VOLATILE_SCALAR;
        }
        QualifiedName schema = function.toQualifiedName().getPrefix().orElseThrow();
        FunctionTraits traits = list(context, Optional.of(schema)).getOrDefault(function.table(), PURE_SCALAR);
        List<Node> nodes = bodies.get().stream().flatMap(body -> preOrder(PARSER.createStatement(body))).toList();
        if (ClockConversions.mayBeAmong(nodes, ImmutableList.of(), context.timeZone())) {
            traits = merge(traits, VOLATILE_SCALAR);
        }
        for (Node node : nodes) {
            if (readsClockOrSession(node)) {
                traits = merge(traits, VOLATILE_SCALAR);
            }
            else if (node instanceof FunctionCall call && !candidates(context, call.getName()).contains(function)) {
                traits = merge(traits, new FunctionTraits(false, traits(context, call.getName(), definitions).deterministic()));
            }
        }
        return traits;
    }

    private boolean isListed(StatementContext context, TableName function)
    {
        try {
            return list(context, function.toQualifiedName().getPrefix()).containsKey(function.table());
        }
        catch (TrinoException e) {
            if (Failures.hasCode(e, PERMISSION_DENIED, CATALOG_NOT_FOUND, SCHEMA_NOT_FOUND)) {
                return false;
            }
            throw e;
        }
    }

    private static boolean readsClockOrSession(Node node)
    {
        return switch (node) {
            case CurrentDate _, CurrentTime _, CurrentTimestamp _, LocalTime _, LocalTimestamp _, CurrentUser _ -> true;
            case FunctionCall call -> CLOCK_AND_SESSION_FUNCTIONS.contains(call.getName().getSuffix());
            default -> false;
        };
    }

    /**
     * The overloads that are written in SQL, or empty if the owner of the view may not see them.
     */
    private Optional<List<String>> sqlDefinitions(StatementContext context, TableName function)
    {
        try {
            return Optional.of(client.execute(context, formatSql(new ShowCreate(NOWHERE, ShowCreate.Type.FUNCTION, function.toQualifiedName()))).rows().stream()
                    .map(row -> (String) row.getFirst())
                    .sorted()
                    .collect(toImmutableList()));
        }
        catch (TrinoException e) {
            if (e.getErrorCode().equals(PERMISSION_DENIED.toErrorCode())) {
                return Optional.empty();
            }
            if (e.getErrorCode().equals(NOT_FOUND.toErrorCode())) {
                return Optional.of(ImmutableList.of());
            }
            throw e;
        }
    }

    private static List<TableName> candidates(StatementContext context, QualifiedName name)
    {
        List<String> parts = name.getParts();
        Stream<CatalogSchemaName> schemas = switch (parts.size()) {
            case 1 -> context.path().stream();
            case 2 -> context.catalog().stream().map(catalog -> new CatalogSchemaName(catalog, parts.getFirst()));
            default -> Stream.of(new CatalogSchemaName(parts.get(0), parts.get(1)));
        };
        return schemas
                .filter(schema -> !schema.getCatalogName().equals("system"))
                .map(schema -> new TableName(schema.getCatalogName(), schema.getSchemaName(), name.getSuffix()))
                .collect(toImmutableList());
    }

    private Map<String, FunctionTraits> builtins(StatementContext context)
    {
        if (builtins.get() == null) {
            builtins.set(list(context.withoutPath(), Optional.empty()));
        }
        return builtins.get();
    }

    private Map<String, FunctionTraits> list(StatementContext context, Optional<QualifiedName> schema)
    {
        // The columns are name, return type, argument types, kind and determinism
        return client.execute(context, formatSql(new ShowFunctions(NOWHERE, schema, Optional.empty(), Optional.empty()))).rows().stream()
                // No expression calls a table function, and one may share its name with a scalar, as sequence does
                .filter(row -> !row.get(3).equals("table"))
                .collect(toImmutableMap(
                        row -> ((String) row.get(0)).toLowerCase(ENGLISH),
                        row -> new FunctionTraits(row.get(3).equals("aggregate"), (Boolean) row.get(4)),
                        EngineFunctions::merge));
    }

    private static FunctionTraits merge(FunctionTraits left, FunctionTraits right)
    {
        return new FunctionTraits(left.aggregate() || right.aggregate(), left.deterministic() && right.deterministic());
    }
}
