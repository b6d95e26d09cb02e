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
package io.trino.plugin.openivm.view;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.security.SecureRandom;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_CONNECTION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * What the statements that this catalog sends to the coordinator may do, and no other query can.
 * A statement proves that it is one by an unguessable token among its extra credentials.
 */
public class Grants
{
    private static final int TOKEN_BYTES = 32;

    private final SecureRandom random = new SecureRandom();
    private final Map<String, Grant> grants = new ConcurrentHashMap<>();
    private final String credential;

    @Inject
    public Grants(CatalogName catalogName)
    {
        credential = "openivm_token_" + HexFormat.of().formatHex(catalogName.toString().getBytes(UTF_8));
    }

    /**
     * Opens a grant for statements that run as the owner of a view, in the session that the view was created in.
     */
    public Grant open(SchemaTableName view, ViewDefinition definition, Cancellation cancellation)
    {
        byte[] bytes = new byte[TOKEN_BYTES];
        random.nextBytes(bytes);
        String token = HexFormat.of().formatHex(bytes);
        StatementContext context = new StatementContext(
                definition.owner().orElseThrow(),
                view.toString(),
                ZoneId.of(definition.timeZone()),
                definition.catalog(),
                definition.schema(),
                MaterializedView.path(definition),
                new ViewOptions(definition.properties()).refreshSessionProperties(),
                ImmutableMap.of(credential, token),
                cancellation);
        Grant grant = new Grant(context, () -> grants.remove(token));
        grants.put(token, grant);
        return grant;
    }

    public Optional<Grant> find(ConnectorSession session)
    {
        String token = session.getIdentity().getExtraCredentials().get(credential);
        if (token == null) {
            return Optional.empty();
        }
        Grant grant = grants.get(token);
        if (grant == null || !grant.context().user().equals(session.getUser())) {
            throw new TrinoException(
                    OPENIVM_CONNECTION_FAILED,
                    "This coordinator is not running the refresh that sent this statement. " +
                            "openivm.trino.url must lead to the coordinator whose catalog file it is in");
        }
        return Optional.of(grant);
    }
}
