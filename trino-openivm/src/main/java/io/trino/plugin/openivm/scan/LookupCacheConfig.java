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
package io.trino.plugin.openivm.scan;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import jakarta.validation.constraints.NotNull;

public class LookupCacheConfig
{
    private DataSize maxSize = DataSize.ofBytes(Runtime.getRuntime().maxMemory() / 10);

    @NotNull
    public DataSize getMaxSize()
    {
        return maxSize;
    }

    @Config("openivm.lookup-cache.max-size")
    @ConfigDescription("The most heap that each node may use for the columns that lookups have decoded. With 0B it keeps none")
    public LookupCacheConfig setMaxSize(DataSize maxSize)
    {
        this.maxSize = maxSize;
        return this;
    }
}
