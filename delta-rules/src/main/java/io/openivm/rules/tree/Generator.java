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
package io.openivm.rules.tree;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.JsonPathInvocation;
import io.trino.sql.tree.JsonPathParameter;
import io.trino.sql.tree.JsonTable;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Unnest;

import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Sql.NOWHERE;

/**
 * A relation that depends on nothing but some values of one row.
 */
public sealed interface Generator
{
    Generator ELEMENTS = new Elements(false);

    Relation of(List<Expression> values);

    /**
     * {@code UNNEST} of collections.
     */
    record Elements(boolean withOrdinality)
            implements Generator
    {
        @Override
        public Relation of(List<Expression> values)
        {
            return new Unnest(NOWHERE, values, withOrdinality);
        }
    }

    /**
     * {@code JSON_TABLE} of a document and of the parameters of its path, in place of those that it was written with.
     */
    record Json(JsonTable written)
            implements Generator
    {
        public List<Expression> writtenValues()
        {
            JsonPathInvocation path = written.getJsonPathInvocation();
            return concat(ImmutableList.of(path.getInputExpression()), Lists.transform(path.getPathParameters(), JsonPathParameter::getParameter));
        }

        @Override
        public Relation of(List<Expression> values)
        {
            JsonPathInvocation path = written.getJsonPathInvocation();
            List<JsonPathParameter> parameters = Streams.zip(
                            path.getPathParameters().stream(),
                            values.stream().skip(1),
                            (parameter, value) -> new JsonPathParameter(NOWHERE, parameter.getName(), value, formatOf(parameter)))
                    .collect(toImmutableList());
            return new JsonTable(
                    NOWHERE,
                    new JsonPathInvocation(NOWHERE, values.getFirst(), path.getInputFormat(), path.getJsonPath(), path.getPathName(), parameters),
                    written.getColumns(),
                    written.getPlan(),
                    written.getErrorBehavior());
        }

        private static Optional<JsonPathParameter.JsonFormat> formatOf(JsonPathParameter written)
        {
            boolean isImplied = written.getFormat().isEmpty() && JsonOperands.isJson(written.getParameter());
            return isImplied ? Optional.of(JsonPathParameter.JsonFormat.JSON) : written.getFormat();
        }
    }
}
