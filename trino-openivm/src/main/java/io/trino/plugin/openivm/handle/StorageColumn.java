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
package io.trino.plugin.openivm.handle;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.spi.Inputs;
import io.openivm.state.record.StoredColumn;
import io.trino.plugin.openivm.engine.FileColumn;
import io.trino.plugin.openivm.type.ColumnCodec;
import io.trino.plugin.openivm.type.OrcTimestamps;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeId;
import io.trino.spi.type.TypeManager;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.StandardErrorCode.COLUMN_NOT_FOUND;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * @param fields the Iceberg columns that hold it
 */
public record StorageColumn(String name, Type type, Kind kind, boolean hidden, List<FileColumn> fields)
        implements ColumnHandle
{
    public static final StorageColumn WEIGHT = new StorageColumn(Inputs.WEIGHT, BIGINT, Kind.WEIGHT, true, ImmutableList.of());
    public static final StorageColumn STORED_ROW = new StorageColumn(Inputs.STORED_ROW, BIGINT, Kind.STORED_ROW, true, ImmutableList.of());
    public static final StorageColumn COPIES = new StorageColumn(Inputs.COPIES, BIGINT, Kind.COPIES, true, ImmutableList.of());

    public enum Kind
    {
        /**
         * Has the type of its field.
         */
        PLAIN,
        /**
         * Converted by a {@link ColumnCodec}.
         */
        ENCODED,
        WEIGHT,
        STORED_ROW,
        COPIES,
    }

    public StorageColumn
    {
        requireNonNull(name, "name is null");
        requireNonNull(type, "type is null");
        requireNonNull(kind, "kind is null");
        fields = ImmutableList.copyOf(fields);
    }

    /**
     * The columns of a table: with their real types if it is a view's table or a state table.
     */
    public static List<StorageColumn> of(Schema schema, Map<String, String> tableProperties, boolean withHelpers, TypeManager typeManager)
    {
        List<StoredColumn> stored = StoredColumn.of(tableProperties);
        if (stored.isEmpty()) {
            return schema.columns().stream().map(field -> plain(FileColumn.of(field, typeManager))).collect(toImmutableList());
        }
        return stored.stream()
                .filter(column -> withHelpers || !column.helper())
                .map(column -> of(column, schema, typeManager))
                .collect(toImmutableList());
    }

    public static StorageColumn plain(FileColumn field)
    {
        return new StorageColumn(field.name().toLowerCase(ENGLISH), field.type(), Kind.PLAIN, false, ImmutableList.of(field));
    }

    private static StorageColumn of(StoredColumn column, Schema schema, TypeManager typeManager)
    {
        Type type = typeManager.getType(TypeId.of(column.type()));
        ImmutableList.Builder<FileColumn> builder = ImmutableList.builder();
        for (String name : new ColumnCodec(type).storageNames(column.name())) {
            Types.NestedField field = schema.asStruct().field(name);
            if (field == null) {
                throw new TrinoException(
                        COLUMN_NOT_FOUND,
                        "Column %s was removed from the table of a materialized view by another engine. Refresh the view with mode 'full'".formatted(name));
            }
            builder.add(FileColumn.of(field, typeManager));
        }
        List<FileColumn> fields = builder.build();
        boolean plain = fields.size() == 1 && fields.getFirst().type().equals(type);
        return new StorageColumn(column.name(), type, plain ? Kind.PLAIN : Kind.ENCODED, false, fields);
    }

    /**
     * A predicate on Iceberg columns that admits at least the rows that the given one does.
     */
    public static TupleDomain<FileColumn> toStorage(TupleDomain<? extends ColumnHandle> predicate)
    {
        if (predicate.isNone()) {
            return TupleDomain.none();
        }
        Map<FileColumn, Domain> domains = new HashMap<>();
        predicate.getDomains().orElseThrow().forEach((handle, domain) -> {
            StorageColumn column = (StorageColumn) handle;
            if (!column.fields().isEmpty()) {
                FileColumn field = column.fields().getFirst();
                Domain stored = column.kind() == Kind.PLAIN ? domain : new ColumnCodec(column.type()).toStorage(domain, field.type());
                if (FileColumn.canPruneBy(stored) && !admitsFloatingZero(stored)) {
                    domains.put(field, OrcTimestamps.widen(stored));
                }
            }
        });
        return TupleDomain.withColumnDomains(domains);
    }

    // SQL takes -0.0 for 0.0, and Iceberg's bounds do not
    private static boolean admitsFloatingZero(Domain domain)
    {
        return switch (domain.getType()) {
            case DoubleType _ -> domain.includesNullableValue(0.0);
            case RealType _ -> domain.includesNullableValue(0L);
            default -> false;
        };
    }

    /**
     * A field of this column, which must be a plain struct.
     */
    public StorageColumn field(int index)
    {
        FileColumn field = fields.getFirst().field(index);
        return new StorageColumn(name + "." + field.name().toLowerCase(ENGLISH), field.type(), Kind.PLAIN, hidden, ImmutableList.of(field));
    }

    public StorageColumn visible()
    {
        return new StorageColumn(name, type, kind, false, fields);
    }

    public ColumnMetadata toMetadata()
    {
        return ColumnMetadata.builder().setName(name).setType(type).setHidden(hidden).build();
    }

    @Override
    public String toString()
    {
        return name + ":" + type.getDisplayName();
    }
}
