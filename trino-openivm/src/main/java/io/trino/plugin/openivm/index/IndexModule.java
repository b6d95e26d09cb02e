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
package io.trino.plugin.openivm.index;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.trino.plugin.openivm.scan.Indexing;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public class IndexModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(IndexConfig.class);
        binder.bind(Indexes.class).in(SINGLETON);
        binder.bind(IndexFiles.class).in(SINGLETON);
        binder.bind(IndexBuilder.class).in(SINGLETON);
        binder.bind(IndexUpkeep.class).in(SINGLETON);
        newOptionalBinder(binder, Indexing.class).setBinding().to(Indexes.class);
    }
}
