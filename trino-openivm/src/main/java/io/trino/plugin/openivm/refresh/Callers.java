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
package io.trino.plugin.openivm.refresh;

import com.google.inject.Inject;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MetadataProvider;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNull;

/**
 * Notices when the query that waits for a refresh has ended, which it does early only if it is cancelled.
 */
public class Callers
{
    private final CatalogSchemaTableName anyRelation;
    private final MetadataProvider metadataProvider;
    private final Map<String, Cancellation> waiting = new ConcurrentHashMap<>();

    @Inject
    public Callers(CatalogName catalogName, MetadataProvider metadataProvider)
    {
        this.anyRelation = new CatalogSchemaTableName(catalogName.toString(), "information_schema", "schemata");
        this.metadataProvider = requireNonNull(metadataProvider, "metadataProvider is null");
    }

    /**
     * Does work on the thread of a query, and cancels the work if the query ends first.
     */
    public void whileRunning(ConnectorSession session, Consumer<Cancellation> work)
    {
        Cancellation cancellation = new Cancellation();
        waiting.put(session.getQueryId(), cancellation);
        try {
            // The engine reports the end of a query only to catalogs whose metadata it has used, which a CALL does not do
            metadataProvider.getRelationMetadata(session, anyRelation);
            work.accept(cancellation);
        }
        finally {
            waiting.remove(session.getQueryId());
        }
    }

    public void queryEnded(ConnectorSession session)
    {
        Cancellation cancellation = waiting.get(session.getQueryId());
        if (cancellation != null) {
            cancellation.cancel();
        }
    }
}
