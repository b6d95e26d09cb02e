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

import io.openivm.server.DevServer;
import io.openivm.server.DevServerBuilder;
import io.openivm.tests.conformance.Metastores;

/**
 * A coordinator and two workers with the catalogs of {@code etc/catalog} and one for each metastore, started once for all tests.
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
                    .shortLived();
            Metastores.get().addCatalogs(builder);
            server = builder.start().closeOnExit();
        }
        return server;
    }
}
