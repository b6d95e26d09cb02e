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
package io.openivm.state.diff;

import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SnapshotUtil;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

/**
 * What a table's current schema says that is not true of its older files. Replacing a table keeps a column's
 * field id, and may make it required or give it another type or default.
 */
public final class SchemaHistory
{
    private SchemaHistory() {}

    /**
     * The current schema, in which a column is required only if it always was.
     */
    static Schema withPastNulls(Table table)
    {
        return new Schema(table.schema().columns().stream()
                .map(column -> wasAlwaysRequired(table, column) ? column : column.asOptional())
                .collect(toImmutableList()));
    }

    /**
     * Whether the bounds that the files of a snapshot have for a column can be read as its current type.
     */
    public static boolean hasTypeIn(Table table, long snapshotId, NestedField column)
    {
        Type past = SnapshotUtil.schemaFor(table, snapshotId).findType(column.fieldId());
        return past == null || !column.type().isPrimitiveType() || TypeUtil.isPromotionAllowed(past, column.type().asPrimitiveType());
    }

    /**
     * The current schema with the defaults that a snapshot had for the columns that its files lack. Empty if that is no other.
     */
    public static Optional<Schema> withDefaultsOf(Table table, long snapshotId)
    {
        int schemaId = requireNonNullElse(Snapshots.require(table, snapshotId).schemaId(), table.schema().schemaId());
        // A column that was added after the snapshot has the default that it was added with
        List<Schema> since = table.schemas().values().stream()
                .filter(schema -> schema.schemaId() >= schemaId)
                .sorted(comparingInt(Schema::schemaId))
                .collect(toImmutableList());
        List<NestedField> columns = table.schema().columns().stream()
                .map(column -> withFirstDefault(column, since))
                .collect(toImmutableList());
        return columns.equals(table.schema().columns()) ? Optional.empty() : Optional.of(new Schema(columns));
    }

    private static NestedField withFirstDefault(NestedField column, List<Schema> schemas)
    {
        return versions(schemas, column).findFirst()
                .filter(past -> past.type().equals(column.type()) && !Objects.equals(past.initialDefault(), column.initialDefault()))
                .map(past -> NestedField.from(column).withInitialDefault(past.initialDefaultLiteral()).build())
                .orElse(column);
    }

    private static boolean wasAlwaysRequired(Table table, NestedField column)
    {
        return table.schemas().values().stream()
                .map(schema -> schema.findField(column.fieldId()))
                .allMatch(past -> past != null && past.isRequired());
    }

    private static Stream<NestedField> versions(Collection<Schema> schemas, NestedField column)
    {
        return schemas.stream().map(schema -> schema.findField(column.fieldId())).filter(Objects::nonNull);
    }
}
