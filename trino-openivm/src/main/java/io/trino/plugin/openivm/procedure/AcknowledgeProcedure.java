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
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.feed.ChangeFeeds;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.procedure.Procedure.Argument;

import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Optional;

import static io.trino.plugin.openivm.base.Methods.methodHandle;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

/**
 * {@code system.acknowledge}.
 */
public class AcknowledgeProcedure
{
    private static final int MAX_NAME_LENGTH = 200;
    private static final MethodHandle ACKNOWLEDGE = methodHandle(
            AcknowledgeProcedure.class,
            "acknowledge",
            ConnectorSession.class,
            ConnectorAccessControl.class,
            String.class,
            String.class,
            Long.class);

    private final ViewNames names;
    private final ChangeFeeds feeds;

    @Inject
    public AcknowledgeProcedure(ViewNames names, ChangeFeeds feeds)
    {
        this.names = requireNonNull(names, "names is null");
        this.feeds = requireNonNull(feeds, "feeds is null");
    }

    public Procedure procedure()
    {
        List<Argument> arguments = ImmutableList.of(new Argument("RELATION", VARCHAR), new Argument("CONSUMER", VARCHAR), new Argument("SNAPSHOT", BIGINT));
        return new Procedure("system", "acknowledge", arguments, ACKNOWLEDGE.bindTo(this));
    }

    public void acknowledge(ConnectorSession session, ConnectorAccessControl accessControl, String relation, String consumer, Long snapshot)
    {
        if (consumer == null || consumer.isBlank() || consumer.length() > MAX_NAME_LENGTH) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "The consumer needs a name of 1 to %s characters".formatted(MAX_NAME_LENGTH));
        }
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            feeds.acknowledge(session, accessControl, names.resolveRelation(session, accessControl, relation), consumer, Optional.ofNullable(snapshot));
        }
        catch (RuntimeException e) {
            throw Failures.explain("Cannot move the offset of consumer '%s'".formatted(consumer), e);
        }
    }
}
