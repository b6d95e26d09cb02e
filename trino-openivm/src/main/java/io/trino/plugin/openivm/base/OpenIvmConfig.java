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
package io.trino.plugin.openivm.base;

import com.google.common.collect.ImmutableSet;
import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.NotNull;

import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;

public class OpenIvmConfig
{
    private Set<String> sourceCatalogs = ImmutableSet.of();
    private boolean refreshOnCreate;

    @NotNull
    public Set<String> getSourceCatalogs()
    {
        return sourceCatalogs;
    }

    @Config("openivm.source-catalogs")
    @ConfigDescription("Other catalogs on the same metastore and with the same access rules, whose tables a view may name")
    public OpenIvmConfig setSourceCatalogs(Set<String> sourceCatalogs)
    {
        this.sourceCatalogs = sourceCatalogs.stream()
                .map(name -> name.toLowerCase(ENGLISH))
                .collect(toImmutableSet());
        return this;
    }

    public boolean isRefreshOnCreate()
    {
        return refreshOnCreate;
    }

    @Config("openivm.refresh-on-create")
    @ConfigDescription("Refresh a materialized view as part of the statement that creates it")
    public OpenIvmConfig setRefreshOnCreate(boolean refreshOnCreate)
    {
        this.refreshOnCreate = refreshOnCreate;
        return this;
    }
}
