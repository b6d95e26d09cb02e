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
package io.openivm.rules.stage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.openivm.rules.print.Names;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Sql.TRUE;

/**
 * What a stage stores of its operator's outputs: the values that its readers see, then the helper columns that its rule needs.
 *
 * @param values how each field follows from the operator's outputs. An output that is stored as it is keeps its column.
 * @param lookupKeys the columns that its files are sorted by, the most selective first
 */
record Layout(String stage, List<Assignment> values, List<Field> fields, int visibleCount, List<Column> lookupKeys, Column copies, Column storedRow)
{
    private static final String HELPER_PREFIX = "_ivm_";

    /**
     * The columns, of a table that has no name yet.
     */
    static Layout create(List<Assignment> visible, List<String> names, List<Column> retained, List<Column> operatorOutputs)
    {
        List<Assignment> values = new ArrayList<>();
        Map<Expression, Column> unstored = new HashMap<>();
        operatorOutputs.forEach(column -> unstored.put(column.ref(), column));
        for (Assignment value : visible) {
            Column output = unstored.remove(value.expression());
            values.add(output == null ? new Assignment(value.column().copy(), value.expression()) : Assignment.identity(output));
        }
        Set<Column> stored = new HashSet<>(columnsOf(values));
        retained.stream().filter(stored::add).forEach(column -> values.add(Assignment.identity(column)));
        if (values.isEmpty()) {
            values.add(Assignment.of("unit", SqlType.BOOLEAN, TRUE));
        }

        Names helpers = new Names(names);
        List<Field> fields = new ArrayList<>();
        for (Column column : columnsOf(values)) {
            String name = fields.size() < names.size() ? names.get(fields.size()) : helpers.unique(HELPER_PREFIX + Column.hintOf(column.name()));
            fields.add(new Field(name, column.type()));
        }
        Column copies = Column.create("copies", SqlType.BIGINT);
        Column storedRow = Column.create("stored_row", SqlType.BIGINT);
        return new Layout("", ImmutableList.copyOf(values), ImmutableList.copyOf(fields), names.size(), ImmutableList.of(), copies, storedRow);
    }

    Layout named(String name, List<String> fieldNames, List<String> lookupFields)
    {
        List<Column> columns = columns();
        List<Field> renamed = Streams.zip(fieldNames.stream(), columns.stream(), (field, column) -> new Field(field, column.type())).collect(toImmutableList());
        List<Column> keys = lookupFields.stream().map(field -> columns.get(fieldNames.indexOf(field))).collect(toImmutableList());
        return new Layout(name, values, renamed, visibleCount, keys, copies, storedRow);
    }

    Column columnOf(String field)
    {
        return values.get(Iterables.indexOf(fields, candidate -> candidate.name().equals(field))).column();
    }

    List<Column> columns()
    {
        return columnsOf(values);
    }

    List<String> fieldNames()
    {
        return fields.stream().map(Field::name).collect(toImmutableList());
    }

    String fieldOf(Column column)
    {
        return fields.get(columns().indexOf(column)).name();
    }

    /**
     * Rows of the operator as rows of the stage, followed by the other columns.
     */
    Plan of(Plan rows, Column... others)
    {
        return new Plan.Project(rows, concat(values, identities(ImmutableList.copyOf(others))));
    }

    /**
     * Those columns of the stage's table, then the identity of the stored row.
     */
    Plan.Scan stored(List<Column> columns)
    {
        return stored(columns, ImmutableMap.of());
    }

    /**
     * @param others more fields, under columns of the caller's
     */
    Plan.Scan stored(List<Column> columns, Map<Column, String> others)
    {
        Map<Column, String> read = new LinkedHashMap<>();
        Map<Column, String> names = new HashMap<>();
        Streams.forEachPair(columns().stream(), fields.stream(), (column, field) -> names.put(column, field.name()));
        columns.forEach(column -> read.put(column, names.get(column)));
        read.putAll(others);
        read.put(storedRow, Inputs.STORED_ROW);
        return new Plan.Scan(new Input.State(stage), Version.PREVIOUS, read);
    }
}
