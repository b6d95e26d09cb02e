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
package io.openivm.server;

import io.trino.server.Server;

/**
 * The entry point of a server process, and the only class that runs on Trino's own class path.
 */
public final class TrinoMain
{
    private TrinoMain() {}

    static void main()
    {
        // A launcher that is killed cannot stop its servers, so they stop themselves
        ProcessHandle.current().parent().ifPresent(launcher -> launcher.onExit().thenRun(() -> Runtime.getRuntime().halt(1)));
        new Server().start(Server.class.getPackage().getImplementationVersion());
    }
}
