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
package io.trino.plugin.openivm.engine;

import com.google.inject.Inject;
import io.trino.plugin.iceberg.catalog.jdbc.IcebergJdbcCatalogConfig;
import io.trino.plugin.iceberg.catalog.jdbc.IcebergJdbcConnectionFactory;
import jakarta.annotation.PreDestroy;
import org.apache.commons.dbcp2.BasicDataSource;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Keeps a few connections to a JDBC metastore open. Each is tested before it is lent, and no caller waits for another's.
 */
final class PooledConnections
        extends IcebergJdbcConnectionFactory
{
    private static final int MAX_IDLE_CONNECTIONS = 8;
    // After a failover, the old host may still answer
    private static final Duration MAX_AGE = Duration.ofMinutes(1);
    private static final Duration TEST_TIMEOUT = Duration.ofSeconds(2);

    private final BasicDataSource pool = new BasicDataSource();

    @Inject
    PooledConnections(IcebergJdbcCatalogConfig config)
    {
        this(driverOf(config), config);
    }

    private PooledConnections(Driver driver, IcebergJdbcCatalogConfig config)
    {
        super(driver, config.getConnectionUrl(), config.getConnectionUser(), config.getConnectionPassword());
        pool.setDriver(driver);
        pool.setUrl(config.getConnectionUrl());
        config.getConnectionUser().ifPresent(pool::setUsername);
        config.getConnectionPassword().ifPresent(pool::setPassword);
        pool.setPoolPreparedStatements(true);
        pool.setMaxTotal(-1);
        pool.setMaxIdle(MAX_IDLE_CONNECTIONS);
        pool.setMaxConn(MAX_AGE);
        pool.setLogExpiredConnections(false);
        pool.setMinEvictableIdle(MAX_AGE);
        pool.setDurationBetweenEvictionRuns(MAX_AGE);
        pool.setNumTestsPerEvictionRun(MAX_IDLE_CONNECTIONS);
        pool.setValidationQueryTimeout(TEST_TIMEOUT);
    }

    private static Driver driverOf(IcebergJdbcCatalogConfig config)
    {
        try {
            return Class.forName(config.getDriverClass()).asSubclass(Driver.class).getConstructor().newInstance();
        }
        catch (ReflectiveOperationException | ClassCastException e) {
            throw new IllegalArgumentException("Cannot load iceberg.jdbc-catalog.driver-class " + config.getDriverClass(), e);
        }
    }

    @Override
    public Connection openConnection()
            throws SQLException
    {
        return pool.getConnection();
    }

    @PreDestroy
    public void close()
            throws SQLException
    {
        pool.close();
    }
}
