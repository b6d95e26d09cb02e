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
import io.airlift.slice.Slice;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.feed.ChangeFeeds;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.type.Type;

import java.util.Map;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.function.table.ReturnTypeSpecification.GenericTable.GENERIC_TABLE;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

/**
 * {@code system.changes}.
 */
public class ChangesFunction
        extends AbstractConnectorTableFunction
{
    private static final String RELATION = "RELATION";
    private static final String FROM_SNAPSHOT = "FROM_SNAPSHOT";
    private static final String TO_SNAPSHOT = "TO_SNAPSHOT";
    private static final String CONSUMER = "CONSUMER";

    private final ViewNames names;
    private final ChangeFeeds feeds;

    @Inject
    public ChangesFunction(ViewNames names, ChangeFeeds feeds)
    {
        super("system",
                "changes",
                ImmutableList.of(
                        ScalarArgumentSpecification.builder().name(RELATION).type(VARCHAR).build(),
                        optional(FROM_SNAPSHOT, BIGINT),
                        optional(TO_SNAPSHOT, BIGINT),
                        optional(CONSUMER, VARCHAR)),
                GENERIC_TABLE,
                "The net change of a materialized view or an Iceberg table between two snapshots");
        this.names = requireNonNull(names, "names is null");
        this.feeds = requireNonNull(feeds, "feeds is null");
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl accessControl)
    {
        String relation = text(arguments, RELATION).orElseThrow(() -> new TrinoException(INVALID_FUNCTION_ARGUMENT, "The relation is null"));
        ChangeFeeds.Range range = new ChangeFeeds.Range(
                value(arguments, FROM_SNAPSHOT, Long.class),
                value(arguments, TO_SNAPSHOT, Long.class),
                text(arguments, CONSUMER));
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            return feeds.changes(session, transaction, accessControl, names.resolveRelation(session, accessControl, relation), range);
        }
        catch (RuntimeException e) {
            throw Failures.explain("Cannot read the changes of " + relation, e);
        }
    }

    static Optional<String> text(Map<String, Argument> arguments, String name)
    {
        return value(arguments, name, Slice.class).map(Slice::toStringUtf8);
    }

    private static <T> Optional<T> value(Map<String, Argument> arguments, String name, Class<T> type)
    {
        return Optional.ofNullable(((ScalarArgument) arguments.get(name)).getValue()).map(type::cast);
    }

    private static ScalarArgumentSpecification optional(String name, Type type)
    {
        return ScalarArgumentSpecification.builder().name(name).type(type).defaultValue(null).build();
    }
}
