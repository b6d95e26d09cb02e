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
package io.trino.plugin.openivm.metadata;

import com.google.common.collect.Streams;
import io.openivm.state.record.RecordedSnapshot;
import io.openivm.state.record.StorageNames;
import io.trino.plugin.openivm.plan.OwnedRows;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;
import org.apache.iceberg.Table;

import java.util.Map;

import static io.trino.plugin.openivm.engine.IcebergProperties.EXTRA_PROPERTIES_PROPERTY;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The refusals that the engine leaves to a connector.
 */
final class Guards
{
    private Guards() {}

    static TrinoException notATable(SchemaTableName name)
    {
        return new TrinoException(
                NOT_SUPPORTED,
                "'%s' belongs to a materialized view, and cannot be used as a table here. Use REFRESH, ALTER, CREATE OR REPLACE or DROP MATERIALIZED VIEW"
                        .formatted(name));
    }

    static void checkNotReserved(SchemaTableName name)
    {
        if (StorageNames.isReserved(name.getTableName())) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "The name '%s' is reserved for the storage of materialized views. Choose one that does not begin with openivm__".formatted(name));
        }
    }

    static void checkOrdinaryName(ViewCatalog catalog, SchemaTableName name)
    {
        checkNotReserved(name);
        if (catalog.isMaterializedView(name)) {
            throw notATable(name);
        }
    }

    /**
     * With the record of a view in its properties, a table could be refreshed as any owner.
     */
    static void checkNoRecord(Map<String, ?> tableProperties)
    {
        if (tableProperties.get(EXTRA_PROPERTIES_PROPERTY) instanceof Map<?, ?> extra
                && extra.keySet().stream().anyMatch(name -> name.toString().startsWith("openivm."))) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, "Extra properties that begin with 'openivm.' are reserved for materialized views");
        }
    }

    static void checkOwner(ConnectorSession session, MaterializedView view, SchemaTableName name)
    {
        if (!view.owner().equals(session.getUser())) {
            throw new AccessDeniedException("Only the owner of materialized view %s can read %s".formatted(view.name(), name));
        }
    }

    /**
     * Iceberg's tables about a view show the bounds of its rows, which may be those of an earlier owner.
     */
    static void checkMetadataTable(ConnectorSession session, MaterializedView view, SchemaTableName name)
    {
        checkOwner(session, view, name);
        Table table = view.stored().table();
        boolean showsOthersRows = name.getTableName().contains("$all_")
                ? Streams.stream(table.snapshots())
                  .filter(snapshot -> RecordedSnapshot.of(snapshot).rows() > 0)
                  .anyMatch(snapshot -> !OwnedRows.include(view, table, snapshot.snapshotId()))
                : view.frontier().isPresent() && OwnedRows.frontier(view).isEmpty();
        if (showsOthersRows) {
            throw new AccessDeniedException("%s shows rows that were computed for an earlier owner or query".formatted(name));
        }
    }
}
