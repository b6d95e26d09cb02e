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
package io.trino.plugin.openivm.explain;

import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ReturnTypeSpecification.DescribedTable;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.sql.parser.ParsingException;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.Query;

import java.util.Map;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.StandardErrorCode.SYNTAX_ERROR;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static io.trino.sql.SqlFormatter.formatSql;

/**
 * {@code system.explain}: how a query would be maintained.
 */
public class ExplainFunction
        extends AbstractConnectorTableFunction
{
    private static final String QUERY = "QUERY";
    private static final SqlParser PARSER = new SqlParser();

    public ExplainFunction()
    {
        super("system",
                "explain",
                ImmutableList.of(ScalarArgumentSpecification.builder().name(QUERY).type(VARCHAR).build()),
                new DescribedTable(Descriptor.descriptor(Explanation.COLUMNS, Explanation.TYPES)),
                "Tells how a materialized view with this query would be maintained, and creates nothing");
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl accessControl)
    {
        if (!(((ScalarArgument) arguments.get(QUERY)).getValue() instanceof Slice text)) {
            throw new TrinoException(INVALID_FUNCTION_ARGUMENT, "The query to explain is null");
        }
        return TableFunctionAnalysis.builder().handle(new Handle(formatSql(parse(text.toStringUtf8())))).build();
    }

    static Query parse(String sql)
    {
        try {
            if (PARSER.createStatement(sql) instanceof Query query) {
                return query;
            }
            throw new TrinoException(
                    INVALID_FUNCTION_ARGUMENT,
                    "Only a query can be explained: give the text that would follow CREATE MATERIALIZED VIEW ... AS");
        }
        catch (ParsingException e) {
            throw new TrinoException(SYNTAX_ERROR, "The query to explain is not valid SQL: " + e.getMessage(), e);
        }
    }

    public record Handle(String query)
            implements ConnectorTableFunctionHandle {}
}
