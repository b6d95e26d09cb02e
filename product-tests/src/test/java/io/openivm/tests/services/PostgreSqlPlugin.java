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
package io.openivm.tests.services;

import com.google.common.collect.ImmutableSet;
import com.google.inject.Binder;
import com.google.inject.Inject;
import com.google.inject.Module;
import com.google.inject.Provides;
import io.trino.plugin.base.mapping.IdentifierMapping;
import io.trino.plugin.jdbc.BaseJdbcClient;
import io.trino.plugin.jdbc.BaseJdbcConfig;
import io.trino.plugin.jdbc.ColumnMapping;
import io.trino.plugin.jdbc.ConnectionFactory;
import io.trino.plugin.jdbc.DriverConnectionFactory;
import io.trino.plugin.jdbc.ForBaseJdbc;
import io.trino.plugin.jdbc.JdbcClient;
import io.trino.plugin.jdbc.JdbcPlugin;
import io.trino.plugin.jdbc.JdbcTypeHandle;
import io.trino.plugin.jdbc.QueryBuilder;
import io.trino.plugin.jdbc.WriteMapping;
import io.trino.plugin.jdbc.credential.CredentialProvider;
import io.trino.plugin.jdbc.logging.RemoteQueryModifier;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.type.Type;
import org.postgresql.Driver;

import java.sql.Connection;
import java.sql.Types;
import java.util.Optional;

import static io.trino.plugin.jdbc.StandardColumnMappings.defaultVarcharColumnMapping;
import static io.trino.plugin.jdbc.StandardColumnMappings.integerColumnMapping;

/**
 * Reads PostgreSQL through Trino's JDBC connector. Trino's own PostgreSQL plugin adds types and pushdown to that, and is not published for this version.
 */
public final class PostgreSqlPlugin
        extends JdbcPlugin
{
    public PostgreSqlPlugin()
    {
        super("postgresql", ClientModule::new);
    }

    public static final class Client
            extends BaseJdbcClient
    {
        @Inject
        public Client(ConnectionFactory connections, QueryBuilder queries, IdentifierMapping identifiers, RemoteQueryModifier modifier)
        {
            super("\"", connections, queries, ImmutableSet.of(), identifiers, modifier, false);
        }

        @Override
        public Optional<ColumnMapping> toColumnMapping(ConnectorSession session, Connection connection, JdbcTypeHandle type)
        {
            return switch (type.jdbcType()) {
                case Types.INTEGER -> Optional.of(integerColumnMapping());
                case Types.VARCHAR -> Optional.of(defaultVarcharColumnMapping(type.requiredColumnSize(), true));
                default -> Optional.empty();
            };
        }

        @Override
        public WriteMapping toWriteMapping(ConnectorSession session, Type type)
        {
            throw new UnsupportedOperationException("Tests write to PostgreSQL directly");
        }
    }

    private static final class ClientModule
            implements Module
    {
        @Override
        public void configure(Binder binder)
        {
            binder.bind(JdbcClient.class).annotatedWith(ForBaseJdbc.class).to(Client.class);
        }

        @Provides
        @ForBaseJdbc
        static ConnectionFactory connectionFactory(BaseJdbcConfig config, CredentialProvider credentials)
        {
            return DriverConnectionFactory.builder(new Driver(), config.getConnectionUrl(), credentials).build();
        }
    }
}
