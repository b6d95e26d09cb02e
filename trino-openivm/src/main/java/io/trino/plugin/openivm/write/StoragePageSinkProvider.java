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
package io.trino.plugin.openivm.write;

import com.google.inject.Inject;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;

import java.util.Optional;

import static java.util.Objects.requireNonNull;

public class StoragePageSinkProvider
        implements ConnectorPageSinkProvider
{
    private final ConnectorPageSinkProvider delegate;

    @Inject
    public StoragePageSinkProvider(ConnectorPageSinkProvider delegate)
    {
        this.delegate = requireNonNull(delegate, "delegate is null");
    }

    @Override
    public ConnectorPageSink createPageSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorInsertTableHandle table, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        if (table instanceof InsertHandle insert) {
            ConnectorInsertTableHandle files = insert.files();
            return new StagePageSink(delegate.createPageSink(transaction, session, files, credentials, id), insert.columns());
        }
        return delegate.createPageSink(transaction, session, table, credentials, id);
    }

    @Override
    public ConnectorPageSink createPageSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorOutputTableHandle table, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        return delegate.createPageSink(transaction, session, table, credentials, id);
    }

    @Override
    public ConnectorPageSink createPageSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableExecuteHandle table, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        return delegate.createPageSink(transaction, session, table, credentials, id);
    }

    @Override
    public ConnectorMergeSink createMergeSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorMergeTableHandle table, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        return delegate.createMergeSink(transaction, session, table, credentials, id);
    }
}
