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
package io.openivm.server.client;

import com.google.common.collect.ImmutableMap;

import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

import static java.util.Collections.unmodifiableList;

/**
 * A JDBC session, without checked exceptions.
 */
public final class SqlClient
        implements AutoCloseable
{
    static final String USER = "openivm";

    private final Connection connection;

    private SqlClient(Connection connection)
    {
        this.connection = connection;
    }

    public static SqlClient connect(URI server)
    {
        return connect(server, ImmutableMap.of("user", USER));
    }

    public static SqlClient connect(URI server, Map<String, String> driverProperties)
    {
        String url = "jdbc:trino://" + server.getAuthority();
        Properties properties = new Properties();
        properties.putAll(driverProperties);
        try {
            return new SqlClient(DriverManager.getConnection(url, properties));
        }
        catch (SQLException e) {
            throw new IllegalArgumentException("Cannot connect to " + url, e);
        }
    }

    public Connection connection()
    {
        return connection;
    }

    /**
     * Runs any statement to its end, and returns the number of rows that it changed or, for a query, returned.
     */
    public long execute(String sql)
    {
        try (Statement statement = connection.createStatement()) {
            if (!statement.execute(sql)) {
                return statement.getLargeUpdateCount();
            }
            long rows = 0;
            ResultSet results = statement.getResultSet();
            while (results.next()) {
                rows++;
            }
            return rows;
        }
        catch (SQLException e) {
            throw new StatementException(sql, e);
        }
    }

    public Rows query(String sql)
    {
        try (Statement statement = connection.createStatement(); ResultSet results = statement.executeQuery(sql)) {
            ResultSetMetaData metadata = results.getMetaData();
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= metadata.getColumnCount(); i++) {
                columns.add(metadata.getColumnLabel(i));
            }
            List<List<Object>> rows = new ArrayList<>();
            while (results.next()) {
                List<Object> row = new ArrayList<>();
                for (int i = 1; i <= columns.size(); i++) {
                    row.add(results.getObject(i));
                }
                rows.add(unmodifiableList(row));
            }
            return new Rows(columns, rows);
        }
        catch (SQLException e) {
            throw new StatementException(sql, e);
        }
    }

    /**
     * Compares two queries as bags on the server, and counts the rows that one has more often than the other.
     */
    public long countDifferences(String left, String right)
    {
        return query("SELECT count(*) FROM (((%1$s) EXCEPT ALL (%2$s)) UNION ALL ((%2$s) EXCEPT ALL (%1$s)))".formatted(left, right))
                .onlyValue(Long.class);
    }

    @Override
    public void close()
    {
        try {
            connection.close();
        }
        catch (SQLException e) {
            throw new IllegalStateException("Could not close the connection", e);
        }
    }
}
