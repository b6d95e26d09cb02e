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

import com.google.common.util.concurrent.ListeningExecutorService;
import com.google.inject.Inject;
import io.trino.plugin.iceberg.ForIcebergSplitSource;
import io.trino.plugin.iceberg.IcebergConfig;
import io.trino.plugin.iceberg.IcebergPageSourceProviderFactory;
import io.trino.spi.BlocksHashFactory;
import io.trino.spi.type.TypeManager;

import java.util.Optional;
import java.util.concurrent.ExecutorService;

import static java.util.Objects.requireNonNull;

public class FileReaders
{
    private final IcebergPageSourceProviderFactory providers;
    private final TableFileSystems fileSystems;
    private final TypeManager typeManager;
    private final Optional<BlocksHashFactory> blocksHashFactory;
    private final ExecutorService planningExecutor;

    @Inject
    public FileReaders(
            IcebergPageSourceProviderFactory providers,
            TableFileSystems fileSystems,
            TypeManager typeManager,
            BlocksHashFactory blocksHashFactory,
            IcebergConfig config,
            @ForIcebergSplitSource ListeningExecutorService planningExecutor)
    {
        this.providers = requireNonNull(providers, "providers is null");
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.blocksHashFactory = config.isEqualityDeletesBlocksHashEnabled() ? Optional.of(blocksHashFactory) : Optional.empty();
        this.planningExecutor = requireNonNull(planningExecutor, "planningExecutor is null");
    }

    public FileReader create()
    {
        return new FileReader(providers.createPageSourceProvider(), fileSystems, typeManager, blocksHashFactory, planningExecutor);
    }

    /**
     * Where the splits of scans are listed.
     */
    public ExecutorService planningExecutor()
    {
        return planningExecutor;
    }
}
