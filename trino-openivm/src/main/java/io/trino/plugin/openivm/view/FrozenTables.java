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
package io.trino.plugin.openivm.view;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.TableName;
import io.openivm.state.record.StoredView;
import io.openivm.state.record.ViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.QualifiedName;

import java.util.List;
import java.util.Optional;

/**
 * Finds the tables that hold the frozen rows of a view.
 */
public final class FrozenTables
{
    private FrozenTables() {}

    /**
     * Whether the view has stored rows, of which a refresh or an edit must keep those that are frozen.
     * It has rows without a frontier if it was altered after a foreign write.
     */
    public static boolean keepsRows(StoredView view)
    {
        boolean hasRows = view.frontier().isPresent() || view.record().snapshot().rows() > 0;
        return hasRows && new ViewOptions(view.definition().properties()).frozenWhere().isPresent();
    }

    /**
     * The table of {@code backfill_from}, with the defaults of the view's query for the parts that its name leaves out.
     *
     * @throws BindingException if it is not the name of a table
     */
    public static Optional<TableName> backfill(String catalogName, SchemaTableName view, ViewDefinition definition)
    {
        return new ViewOptions(definition.properties()).backfillFrom().map(text -> {
            QualifiedName name = switch (RowPredicate.parse(text).expression()) {
                case Identifier table -> QualifiedName.of(ImmutableList.of(table));
                case DereferenceExpression qualified -> DereferenceExpression.getQualifiedName(qualified);
                default -> null;
            };
            if (name == null || name.getParts().size() > 3) {
                throw new BindingException("It is not the name of a table");
            }
            List<String> parts = name.getParts().reversed();
            return new TableName(
                    parts.stream().skip(2).findFirst().or(definition::catalog).orElse(catalogName),
                    parts.stream().skip(1).findFirst().or(definition::schema).orElse(view.getSchemaName()),
                    parts.getFirst());
        });
    }
}
