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

import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.constraint.Expectations;
import io.openivm.rules.constraint.FrozenRows;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.tree.Sql;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Select;

import java.util.HashMap;
import java.util.List;

import static java.util.Objects.requireNonNull;

/**
 * Asks the engine whether what a user says of a view's rows fits its columns. A check throws {@link BindingException} with the reason.
 */
public final class RowChecks
{
    private final EngineTypes types;
    private final EngineFunctions functions;

    public RowChecks(EngineTypes types, EngineFunctions functions)
    {
        this.types = requireNonNull(types, "types is null");
        this.functions = requireNonNull(functions, "functions is null");
    }

    public void checkPredicate(StatementContext context, RowPredicate predicate, List<Field> columns)
    {
        describe(context, Expectations.probe(predicate, columns));
    }

    /**
     * Nothing would notice if such a predicate came to match other rows than it did.
     */
    public void checkFreezingPredicate(StatementContext context, RowPredicate predicate, List<Field> columns)
    {
        checkPredicate(context, predicate, columns);
        for (QualifiedName name : predicate.functions()) {
            if (!functions.isBuiltin(context, name) && (name.getPrefix().isPresent() || !functions.hasBuiltin(context, name.getSuffix()))) {
                throw new BindingException("It may call only built-in functions, and not %s, which could be redefined".formatted(name));
            }
        }
        predicate.checkRepeatable(name -> functions.traits(context.withoutPath(), name, new HashMap<>()));
    }

    public void checkBackfill(StatementContext context, TableName table, List<Field> columns)
    {
        describe(context, new FrozenRows.Backfilled(table).probe(columns));
    }

    /**
     * Whether the engine takes a value of one type for the other without a cast.
     */
    public boolean coerces(StatementContext context, SqlType from, SqlType to)
    {
        try {
            Select both = QueryUtil.selectList(Sql.coalesce(Sql.nullOf(from), Sql.nullOf(to)), Sql.nullOf(to));
            List<Field> fields = describe(context, QueryUtil.simpleQuery(both));
            return fields.getFirst().type().equals(fields.getLast().type());
        }
        catch (BindingException _) {
            return false;
        }
    }

    private List<Field> describe(StatementContext context, Query query)
    {
        try {
            return types.describe(context, query);
        }
        catch (TrinoException e) {
            context.cancellation().throwIfCancelled();
            if (e.getErrorCode().getType() != ErrorType.USER_ERROR || Failures.hasCode(e, StandardErrorCode.PERMISSION_DENIED)) {
                throw e;
            }
            // Positions and aliases are those of a query that the user has never seen
            throw new BindingException(e.getMessage().replaceFirst("^line \\d+:\\d+: ", "").replaceFirst("^Column 't_\\d+\\.", "Column '"));
        }
    }
}
