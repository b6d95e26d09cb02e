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

import java.io.IOException;
import java.sql.SQLException;

/**
 * A coordinator and two workers with the catalogs of {@code etc/catalog}, started once for all tests that leave them running.
 */
public final class SharedCluster
{
    private static DevServer server;

    private SharedCluster() {}

    public static synchronized DevServer get()
            throws IOException, InterruptedException, SQLException
    {
        if (server == null) {
            server = DevServer.builder()
                    .workers(2)
                    .shortLived()
                    .start()
                    .closeOnExit();
        }
        return server;
    }
}
