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
package io.openivm.tests;

import com.google.common.collect.ImmutableMap;
import io.openivm.server.DevServer;
import io.openivm.server.DevServerBuilder;
import io.openivm.tests.conformance.Metastores;
import io.openivm.tests.services.Services;

/**
 * A coordinator and two workers with the catalogs of {@code etc/catalog} and one for each service, started once for all tests.
 */
public final class SharedCluster
{
    private static DevServer server;

    private SharedCluster() {}

    public static synchronized DevServer get()
            throws Exception
    {
        if (server == null) {
            DevServerBuilder builder = DevServer.builder()
                    .workers(Integer.getInteger("openivm.workers", 2))
                    // Tests count the statements and rows of this catalog's refreshes, to which upkeep would add its own
                    .catalog("openivm", ImmutableMap.of("openivm.upkeep.delay", "1h"))
                    .shortLived();
            Metastores.get().addCatalogs(builder);
            Services.get().addSharedCatalogs(builder, ImmutableMap.of());
            Services.get().addS3Catalog(builder);
            Services.get().addDatabaseCatalog(builder);
            server = builder.start().closeOnExit();
        }
        return server;
    }
}
