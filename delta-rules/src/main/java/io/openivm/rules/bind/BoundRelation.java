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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.QualifiedName;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.cast;

/**
 * @param plan has the column of each field among its outputs
 */
record BoundRelation(Plan plan, List<NamedColumn> fields)
{
    BoundRelation
    {
        fields = ImmutableList.copyOf(fields);
    }

    /**
     * One row of no columns, which a query without {@code FROM} reads.
     */
    static BoundRelation singleRow()
    {
        return new BoundRelation(new Plan.Values(ImmutableList.of(), ImmutableList.of(ImmutableList.of())), ImmutableList.of());
    }

    List<Column> columns()
    {
        return fields.stream().map(NamedColumn::column).collect(toImmutableList());
    }

    List<SqlType> types()
    {
        return columns().stream().map(Column::type).collect(toImmutableList());
    }

    /**
     * A plan whose outputs are exactly the fields.
     */
    Plan visible()
    {
        return select(plan, columns());
    }

    /**
     * The same names for the outputs of another plan, by position.
     */
    BoundRelation withOutputsOf(Plan other)
    {
        return new BoundRelation(other, Streams.zip(fields.stream(), other.outputs().stream(), NamedColumn::withColumn).collect(toImmutableList()));
    }

    BoundRelation coerce(List<SqlType> types)
    {
        if (types().equals(types)) {
            return this;
        }
        List<Assignment> assignments = Streams.zip(columns().stream(), types.stream(), BoundRelation::coerce).collect(toImmutableList());
        return withOutputsOf(new Plan.Project(plan, assignments));
    }

    static Assignment coerce(Column column, SqlType type)
    {
        return column.type().equals(type) ? Assignment.identity(column) : Assignment.of(Column.hintOf(column.name()), type, cast(column.ref(), type));
    }

    /**
     * @param names the new names of the fields, or none to keep them
     */
    BoundRelation as(QualifiedName relation, List<String> names)
    {
        if (!names.isEmpty() && names.size() != fields.size()) {
            throw new BindingException("Relation '%s' has %s columns, but the query names %s".formatted(relation, fields.size(), names.size()));
        }
        return new BoundRelation(plan, IntStream.range(0, fields.size())
                .mapToObj(index -> new NamedColumn(
                        Optional.of(relation),
                        names.isEmpty() ? fields.get(index).name() : Optional.of(names.get(index)),
                        fields.get(index).column()))
                .collect(toImmutableList()));
    }

    BoundRelation as(Identifier alias, List<Identifier> names)
    {
        return as(QualifiedName.of(ImmutableList.of(alias)), names.stream().map(Identifier::getValue).collect(toImmutableList()));
    }
}
