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

import com.google.inject.Inject;
import io.trino.plugin.iceberg.catalog.TrinoCatalogFactory;
import io.trino.spi.security.ConnectorIdentity;

import static java.util.Objects.requireNonNull;

public class Metastores
{
    private final TrinoCatalogFactory factory;

    @Inject
    public Metastores(TrinoCatalogFactory factory)
    {
        this.factory = requireNonNull(factory, "factory is null");
    }

    public Metastore create(ConnectorIdentity identity)
    {
        return new Metastore(factory.create(identity));
    }
}
