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

import io.trino.plugin.iceberg.ExpressionConverter;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergMetadataColumn;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.plugin.iceberg.IcebergUtil;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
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

    public String name()
    {
        return handle.getName();
    }

    public Type type()
    {
        return handle.getType();
    }

    public static boolean isConvertibleToIcebergExpression(Domain domain)
    {
        return ExpressionConverter.isConvertibleToIcebergExpression(domain);
    }

    public static Expression toIcebergExpression(TupleDomain<FileColumn> predicate)
    {
        return ExpressionConverter.toIcebergExpression(predicate.transformKeys(FileColumn::handle));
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
