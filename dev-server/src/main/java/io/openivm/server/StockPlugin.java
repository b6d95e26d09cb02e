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

import java.nio.file.Path;

import static java.util.Objects.requireNonNull;

/**
 * A plugin from published jars. These lack the service descriptor, so the plugin's class has to be named.
 */
public record StockPlugin(Path jars, String pluginClass)
{
    public StockPlugin
    {
        requireNonNull(jars, "jars is null");
        requireNonNull(pluginClass, "pluginClass is null");
    }

    public String name()
    {
        return jars.getFileName().toString();
    }
}
