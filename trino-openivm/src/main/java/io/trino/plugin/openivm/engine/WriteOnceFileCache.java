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

import com.google.inject.Inject;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.filesystem.cache.TrinoFileSystemCache;
import io.trino.filesystem.memory.MemoryFileSystemCache;

import java.io.IOException;
import java.util.Collection;

import static java.util.Objects.requireNonNull;

/**
 * The coordinator's cache of files, which here leaves deleted ones to age out. Trino would go through all of its keys
 * for each file that is created or deleted, and a commit has about ten. No path is ever given to a second file.
 */
final class WriteOnceFileCache
        implements TrinoFileSystemCache
{
    private final MemoryFileSystemCache delegate;

    @Inject
    WriteOnceFileCache(MemoryFileSystemCache delegate)
    {
        this.delegate = requireNonNull(delegate, "delegate is null");
    }

    @Override
    public TrinoInput cacheInput(TrinoInputFile file, String key)
            throws IOException
    {
        return delegate.cacheInput(file, key);
    }

    @Override
    public TrinoInputStream cacheStream(TrinoInputFile file, String key)
            throws IOException
    {
        return delegate.cacheStream(file, key);
    }

    @Override
    public long cacheLength(TrinoInputFile file, String key)
            throws IOException
    {
        return delegate.cacheLength(file, key);
    }

    @Override
    public void expire(Location location) {}

    @Override
    public void expire(Collection<Location> locations) {}
}
