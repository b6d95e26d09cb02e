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
package io.trino.plugin.openivm.storage;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import io.openivm.state.diff.SnapshotDiffs;
import io.openivm.state.diff.SnapshotFiles;
import io.trino.plugin.openivm.handle.Loans;
import io.trino.plugin.openivm.scan.DeferredListings;
import io.trino.plugin.openivm.scan.FileFacts;
import io.trino.plugin.openivm.scan.Indexing;
import io.trino.plugin.openivm.scan.LocalScans;
import io.trino.plugin.openivm.scan.LookupCache;
import io.trino.plugin.openivm.scan.LookupCacheConfig;
import io.trino.plugin.openivm.scan.ScanContexts;
import io.trino.plugin.openivm.scan.SourceStatistics;
import io.trino.plugin.openivm.scan.StoragePageSourceProviderFactory;
import io.trino.plugin.openivm.scan.StorageSplitManager;
import io.trino.plugin.openivm.scan.VersionFiles;
import io.trino.plugin.openivm.write.DeleteWriter;
import io.trino.plugin.openivm.write.StageWriter;
import io.trino.plugin.openivm.write.StoragePageSinkProvider;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

/**
 * Belongs in the injector of the embedded Iceberg connector.
 */
public class StorageModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        binder.bind(SnapshotFiles.class).toInstance(new SnapshotFiles());
        binder.bind(VersionFiles.class).in(SINGLETON);
        binder.bind(SourceStatistics.class).in(SINGLETON);
        binder.bind(FileFacts.class).in(SINGLETON);
        configBinder(binder).bindConfig(LookupCacheConfig.class);
        binder.bind(LookupCache.class).in(SINGLETON);
        binder.bind(ScanContexts.class).in(SINGLETON);
        binder.bind(LocalScans.class).in(SINGLETON);
        binder.bind(DeferredListings.class).in(SINGLETON);
        newOptionalBinder(binder, Indexing.class);
        binder.bind(StorageSplitManager.class).in(SINGLETON);
        binder.bind(StoragePageSourceProviderFactory.class).in(SINGLETON);
        binder.bind(DeleteWriter.class).in(SINGLETON);
        binder.bind(StageWriter.class).in(SINGLETON);
        binder.bind(StoragePageSinkProvider.class).in(SINGLETON);
        binder.bind(Loans.class).in(SINGLETON);
        binder.bind(Colocation.class).in(SINGLETON);
        binder.bind(StoragePartitioningProvider.class).in(SINGLETON);
        binder.bind(StageLayouts.class).in(SINGLETON);
        binder.bind(StageTables.class).in(SINGLETON);
        binder.bind(StorageMetadataFactory.class).in(SINGLETON);
    }

    @Provides
    @Singleton
    public static SnapshotDiffs createSnapshotDiffs(SnapshotFiles files)
    {
        return new SnapshotDiffs(files);
    }
}
