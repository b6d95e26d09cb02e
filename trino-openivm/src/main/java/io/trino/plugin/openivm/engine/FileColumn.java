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

import com.google.common.collect.ImmutableList;
import io.trino.plugin.iceberg.ExpressionConverter;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergMetadataColumn;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.plugin.iceberg.IcebergUtil;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import io.trino.spi.type.UuidType;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types.NestedField;

import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * A column of an Iceberg table, as Trino's readers know it.
 */
public record FileColumn(IcebergColumnHandle handle)
{
    public FileColumn
    {
        requireNonNull(handle, "handle is null");
    }

    public static FileColumn of(NestedField field, TypeManager typeManager)
    {
        return new FileColumn(IcebergUtil.getColumnHandle(field, typeManager));
    }

    public int id()
    {
        return handle.getId();
    }

    /**
     * Of the table's column that this is, or is a field of.
     */
    public int baseId()
    {
        return handle.getBaseColumnIdentity().getId();
    }

    public String name()
    {
        return handle.getName();
    }

    public Type type()
    {
        return handle.getType();
    }

    /**
     * A field of this column, which must be a struct.
     */
    public FileColumn field(int index)
    {
        return new FileColumn(IcebergColumnHandle.optional(handle.getBaseColumnIdentity())
                .fieldType(handle.getBaseType(), ((RowType) type()).getFields().get(index).getType())
                .path(ImmutableList.<Integer>builder().addAll(handle.getPath()).add(handle.getColumnIdentity().getChildren().get(index).getId()).build())
                .build());
    }

    public static boolean canPruneBy(Domain domain)
    {
        return domain.getType() instanceof UuidType || ExpressionConverter.isConvertibleToIcebergExpression(domain);
    }

    /**
     * Leaves out what Iceberg would get wrong: the order of UUIDs, and the NULLs that the field of a NULL struct has.
     */
    public static Expression toIcebergExpression(TupleDomain<FileColumn> predicate)
    {
        return ExpressionConverter.toIcebergExpression(predicate.transformKeys(FileColumn::handle)
                .filter((_, domain) -> ExpressionConverter.isConvertibleToIcebergExpression(domain))
                .filter((column, domain) -> column.isBaseColumn() || !domain.isNullAllowed()));
    }

    /**
     * What the engine has pushed into a scan, if it is the embedded connector's scan of that table.
     */
    public static Optional<TupleDomain<FileColumn>> pushedPredicate(ConnectorTableHandle scan, SchemaTableName name)
    {
        if (!(scan instanceof IcebergTableHandle table) || !table.getSchemaTableName().equals(name)) {
            return Optional.empty();
        }
        return Optional.of(table.getEnforcedPredicate()
                .intersect(table.getUnenforcedPredicate())
                .filter((column, _) -> !IcebergMetadataColumn.isMetadataColumnId(column.getId()))
                .transformKeys(FileColumn::new));
    }
}
