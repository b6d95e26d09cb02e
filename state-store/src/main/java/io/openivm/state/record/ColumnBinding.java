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
package io.openivm.state.record;

import com.google.common.collect.ImmutableMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

import java.util.LinkedHashMap;
import java.util.Map;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * What a column's name stood for. Two bindings differ if the column, or a field within it, was dropped and added again, swapped or widened.
 */
public record ColumnBinding(int fieldId, String type)
{
    public ColumnBinding
    {
        requireNonNull(type, "type is null");
    }

    /**
     * The columns of a table, by lower-case name.
     */
    public static Map<String, ColumnBinding> of(Table table)
    {
        Map<String, String> declaredTypes = StoredColumn.of(table.properties()).stream()
                .collect(toImmutableMap(StoredColumn::name, StoredColumn::type));
        Map<String, ColumnBinding> bindings = new LinkedHashMap<>();
        for (Types.NestedField field : table.schema().columns()) {
            String type = declaredTypes.getOrDefault(field.name(), describe(field.type()));
            bindings.putIfAbsent(field.name().toLowerCase(ENGLISH), new ColumnBinding(field.fieldId(), type));
        }
        return ImmutableMap.copyOf(bindings);
    }

    /**
     * Whether the schema has the field under the same name and with the same type.
     */
    public static boolean isUnchanged(Types.NestedField field, Schema schema)
    {
        Types.NestedField now = schema.asStruct().field(field.fieldId());
        return now != null && now.name().equals(field.name()) && describe(now.type()).equals(describe(field.type()));
    }

    // Iceberg's own text includes comments, which do not change what a column holds
    private static String describe(Type type)
    {
        if (!type.isNestedType()) {
            return type.toString();
        }
        return type.asNestedType().fields().stream()
                .map(field -> "%s %s: %s".formatted(field.fieldId(), field.name(), describe(field.type())))
                .collect(joining(", ", type.typeId().name().toLowerCase(ENGLISH) + "<", ">"));
    }
}
