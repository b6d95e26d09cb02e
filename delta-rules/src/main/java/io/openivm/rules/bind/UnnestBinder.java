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
package io.openivm.rules.bind;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Generator;
import io.openivm.rules.tree.InlineFunctions;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.JsonTable;
import io.trino.sql.tree.JsonTableColumnDefinition;
import io.trino.sql.tree.NestedColumns;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Unnest;
import io.trino.sql.tree.ValueColumn;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.nullOf;

/**
 * Binds the relations that make rows out of the values of one row: {@code UNNEST} and {@code JSON_TABLE}.
 */
final class UnnestBinder
{
    private UnnestBinder() {}

    /**
     * @return the input's rows with their elements, of which only the elements are fields
     */
    static BoundRelation bind(RelationBinder binder, Plan input, Relation generator, boolean keepsEmpty, Scope scope)
    {
        if (generator instanceof JsonTable table) {
            return jsonTable(binder, input, table, keepsEmpty, scope);
        }
        return unnest(binder, input, (Unnest) generator, keepsEmpty, scope);
    }

    private static BoundRelation unnest(RelationBinder binder, Plan input, Unnest unnest, boolean keepsEmpty, Scope scope)
    {
        PlanBuilder builder = new PlanBuilder(binder, input, scope);
        List<Expression> collections = builder.withoutSubqueries(new NameResolver(binder, scope).resolve(unnest.getExpressions()));
        List<SqlType> types = builder.typesOf(collections);

        // Expressions that have the types of the elements
        List<Expression> samples = new ArrayList<>();
        List<Optional<String>> names = new ArrayList<>();
        for (SqlType type : types) {
            Expression collection = nullOf(type);
            if (type.isOneOf("map")) {
                samples.add(Syntax.subscript(call("map_keys", collection), 1));
                samples.add(Syntax.subscript(call("map_values", collection), 1));
                names.addAll(Collections.nCopies(2, Optional.empty()));
                continue;
            }
            Expression element = Syntax.subscript(collection, 1);
            SqlType elementType = builder.typeOf(element);
            if (elementType.isOneOf("row")) {
                samples.addAll(Syntax.fieldsOf(element, elementType));
                names.addAll(Syntax.fieldNames(elementType));
            }
            else {
                samples.add(element);
                names.add(Optional.empty());
            }
        }

        List<NamedColumn> fields = zip(names, builder.typesOf(samples), (name, type) -> NamedColumn.create(name, "element", type));
        if (unnest.isWithOrdinality()) {
            fields = append(fields, NamedColumn.unqualified(Optional.empty(), Column.create("ordinality", SqlType.BIGINT)));
        }
        List<Column> elements = fields.stream().map(NamedColumn::column).collect(toImmutableList());
        return new BoundRelation(new Plan.Unnest(builder.plan(), collections, elements, new Generator.Elements(unnest.isWithOrdinality()), keepsEmpty), fields);
    }

    private static BoundRelation jsonTable(RelationBinder binder, Plan input, JsonTable table, boolean keepsEmpty, Scope scope)
    {
        List<Expression> defaults = new NameResolver(binder, scope).resolve(table.getColumns().stream().flatMap(UnnestBinder::defaultsOf).toList());
        if (!defaults.stream().allMatch(value -> Syntax.isConstant(value) && !Clock.isReadBy(value) && !InlineFunctions.areCalledBy(value))) {
            throw new NotIncrementalException("A DEFAULT in JSON_TABLE is not a constant; apply it with coalesce in the select list instead");
        }
        Generator.Json generator = new Generator.Json(table);
        PlanBuilder builder = new PlanBuilder(binder, input, scope);
        List<Expression> values = builder.withoutSubqueries(new NameResolver(binder, scope).resolve(generator.writtenValues()));
        List<SqlType> types = builder.typesOf(values);
        List<NamedColumn> fields = binder.types().describeOutputs(generator.of(Lists.transform(types, Sql::nullOf)));
        // A cast counts as something that may fail, as the table may
        List<Expression> fallible = Streams.zip(values.stream(), types.stream(), Sql::cast).collect(toImmutableList());
        return new BoundRelation(new Plan.Unnest(builder.plan(), fallible, Lists.transform(fields, NamedColumn::column), generator, keepsEmpty), fields);
    }

    private static Stream<Expression> defaultsOf(JsonTableColumnDefinition column)
    {
        return switch (column) {
            case ValueColumn value -> Stream.concat(value.getEmptyDefault().stream(), value.getErrorDefault().stream());
            case NestedColumns nested -> nested.getColumns().stream().flatMap(UnnestBinder::defaultsOf);
            default -> Stream.empty();
        };
    }
}
