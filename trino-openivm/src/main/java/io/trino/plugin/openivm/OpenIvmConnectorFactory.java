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
package io.trino.plugin.openivm;

import com.google.inject.Module;
import io.trino.plugin.openivm.engine.EmbeddedConnector;
import io.trino.plugin.openivm.index.IndexModule;
import io.trino.plugin.openivm.sort.RadixPageSorter;
import io.trino.plugin.openivm.storage.StorageModule;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;

import java.util.Map;

import static io.airlift.configuration.ConfigurationAwareModule.combine;
import static io.trino.plugin.base.Versions.checkStrictSpiVersionMatch;
import static java.util.Objects.requireNonNull;

public class OpenIvmConnectorFactory
        implements ConnectorFactory
{
    private final Module extension;

    OpenIvmConnectorFactory(Module extension)
    {
        this.extension = requireNonNull(extension, "extension is null");
    }

    @Override
    public String getName()
    {
        return "openivm";
    }

    @Override
    public Connector create(String catalogName, Map<String, String> config, ConnectorContext context)
    {
        checkStrictSpiVersionMatch(context, this);
        Module module = combine(new StorageModule(), new OpenIvmModule(), new IndexModule(), new OperationsModule(), extension);
        return EmbeddedConnector.start(catalogName, config, context, new RadixPageSorter(context.getPageSorter()), module).getInstance(OpenIvmConnector.class);
    }
}
