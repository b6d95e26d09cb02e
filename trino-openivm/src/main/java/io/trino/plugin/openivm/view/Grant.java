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
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.plugin.openivm.write.StageWrite;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.BaseTable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import static java.util.Objects.requireNonNull;

/**
 * The tables that the statements of one refresh read and write. A materialized view among them resolves as a table.
 */
public final class Grant
        implements AutoCloseable
{
    private final StatementContext context;
    private final Runnable revoke;
    private final Map<SchemaTableName, BaseTable> reads = new ConcurrentHashMap<>();
    private final Map<SchemaTableName, StageWrite> writes = new ConcurrentHashMap<>();
    private final Set<ConnectorTableHandle> scans = ConcurrentHashMap.newKeySet();

    Grant(StatementContext context, Runnable revoke)
    {
        this.context = requireNonNull(context, "context is null");
        this.revoke = requireNonNull(revoke, "revoke is null");
    }

    public StatementContext context()
    {
        return context;
    }

    /**
     * Statements see this very object under the name, so they need not load it again. The engine still applies the name's access rules.
     */
    public void allowRead(SchemaTableName name, BaseTable table)
    {
        reads.put(name, table);
    }

    public void allowWrite(StageAlias alias, StageWrite write)
    {
        writes.put(alias.name(), write);
    }

    public Optional<BaseTable> read(SchemaTableName name)
    {
        return Optional.ofNullable(reads.get(name));
    }

    public Optional<StageWrite> write(SchemaTableName name)
    {
        return Optional.ofNullable(writes.get(name));
    }

    public void recordScan(ConnectorTableHandle table)
    {
        scans.add(table);
    }

    /**
     * The scans of this catalog's tables that the engine has planned for the statements.
     */
    public List<ConnectorTableHandle> scans()
    {
        return ImmutableList.copyOf(scans);
    }

    @Override
    public void close()
    {
        revoke.run();
    }
}
