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
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.cache.CacheKeyProvider;
import io.trino.filesystem.memory.MemoryFileSystemCache;
import io.trino.filesystem.memory.MemoryInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.plugin.iceberg.IcebergFileSystemFactory;
import io.trino.spi.security.ConnectorIdentity;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.util.Objects.requireNonNull;

/**
 * Puts the metadata files that it writes into the coordinator's cache. A commit reads each of them back at once,
 * or the next refresh does, which would take two requests to an object store.
 */
final class WriteThroughFileSystem
        implements TrinoFileSystem
{
    private static final int MAX_CACHED_BYTES = 1 << 20;

    private final TrinoFileSystem delegate;
    private final MemoryFileSystemCache cache;
    private final CacheKeyProvider keys;

    public static final class Factory
            implements IcebergFileSystemFactory
    {
        private final TrinoFileSystemFactory fileSystems;
        private final Optional<MemoryFileSystemCache> cache;
        private final CacheKeyProvider keys;

        @Inject
        public Factory(TrinoFileSystemFactory fileSystems, Optional<MemoryFileSystemCache> cache, CacheKeyProvider keys)
        {
            this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
            this.cache = requireNonNull(cache, "cache is null");
            this.keys = requireNonNull(keys, "keys is null");
        }

        @Override
        public TrinoFileSystem create(ConnectorIdentity identity, Map<String, String> fileIoProperties)
        {
            TrinoFileSystem fileSystem = fileSystems.create(identity);
            return cache.isEmpty() ? fileSystem : new WriteThroughFileSystem(fileSystem, cache.orElseThrow(), keys);
        }
    }

    private WriteThroughFileSystem(TrinoFileSystem delegate, MemoryFileSystemCache cache, CacheKeyProvider keys)
    {
        this.delegate = requireNonNull(delegate, "delegate is null");
        this.cache = requireNonNull(cache, "cache is null");
        this.keys = requireNonNull(keys, "keys is null");
    }

    @Override
    public TrinoOutputFile newOutputFile(Location location)
    {
        TrinoOutputFile file = delegate.newOutputFile(location);
        return location.parentDirectory().path().matches("(?s)(.*/)?metadata") ? new CachedOutputFile(file) : file;
    }

    @Override
    public TrinoInputFile newInputFile(Location location)
    {
        return delegate.newInputFile(location);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length)
    {
        return delegate.newInputFile(location, length);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length, Instant lastModified)
    {
        return delegate.newInputFile(location, length, lastModified);
    }

    @Override
    public void deleteFile(Location location)
            throws IOException
    {
        delegate.deleteFile(location);
    }

    @Override
    public void deleteFiles(Collection<Location> locations)
            throws IOException
    {
        delegate.deleteFiles(locations);
    }

    @Override
    public void deleteDirectory(Location location)
            throws IOException
    {
        delegate.deleteDirectory(location);
    }

    @Override
    public void renameFile(Location source, Location target)
            throws IOException
    {
        delegate.renameFile(source, target);
    }

    @Override
    public FileIterator listFiles(Location location)
            throws IOException
    {
        return delegate.listFiles(location);
    }

    @Override
    public FileIterator listFilesStartingFrom(Location location, String startingFrom)
            throws IOException
    {
        return delegate.listFilesStartingFrom(location, startingFrom);
    }

    @Override
    public Optional<Boolean> directoryExists(Location location)
            throws IOException
    {
        return delegate.directoryExists(location);
    }

    @Override
    public void createDirectory(Location location)
            throws IOException
    {
        delegate.createDirectory(location);
    }

    @Override
    public void renameDirectory(Location source, Location target)
            throws IOException
    {
        delegate.renameDirectory(source, target);
    }

    @Override
    public Set<Location> listDirectories(Location location)
            throws IOException
    {
        return delegate.listDirectories(location);
    }

    @Override
    public Optional<Location> createTemporaryDirectory(Location targetPath, String temporaryPrefix, String relativePrefix)
            throws IOException
    {
        return delegate.createTemporaryDirectory(targetPath, temporaryPrefix, relativePrefix);
    }

    private void remember(Location location, byte[] content)
            throws IOException
    {
        TrinoInputFile file = new MemoryInputFile(location, wrappedBuffer(content));
        Optional<String> key = keys.getCacheKey(file);
        if (key.isPresent()) {
            // The cache has no other way in than to read the file
            cache.cacheLength(file, key.orElseThrow());
        }
    }

    private final class CachedOutputFile
            implements TrinoOutputFile
    {
        private final TrinoOutputFile file;

        CachedOutputFile(TrinoOutputFile file)
        {
            this.file = requireNonNull(file, "file is null");
        }

        @Override
        public OutputStream create(AggregatedMemoryContext memoryContext)
                throws IOException
        {
            return new CopyingStream(file.location(), file.create(memoryContext));
        }

        @Override
        public void createOrOverwrite(byte[] data)
                throws IOException
        {
            file.createOrOverwrite(data);
        }

        @Override
        public void createExclusive(byte[] data)
                throws IOException
        {
            file.createExclusive(data);
        }

        @Override
        public Location location()
        {
            return file.location();
        }
    }

    private final class CopyingStream
            extends OutputStream
    {
        private final Location location;
        private final OutputStream output;
        private final ByteArrayOutputStream copy = new ByteArrayOutputStream();
        // Until the file proves too large, or a write or the first close has failed
        private boolean isCopyWhole = true;

        CopyingStream(Location location, OutputStream output)
        {
            this.location = requireNonNull(location, "location is null");
            this.output = requireNonNull(output, "output is null");
        }

        @Override
        public void write(int value)
                throws IOException
        {
            write(new byte[] {(byte) value});
        }

        @Override
        public void write(byte[] bytes, int offset, int length)
                throws IOException
        {
            boolean fits = isCopyWhole && length <= MAX_CACHED_BYTES - copy.size();
            isCopyWhole = false;
            output.write(bytes, offset, length);
            if (fits) {
                copy.write(bytes, offset, length);
                isCopyWhole = true;
            }
        }

        @Override
        public void flush()
                throws IOException
        {
            boolean wasWhole = isCopyWhole;
            isCopyWhole = false;
            output.flush();
            isCopyWhole = wasWhole;
        }

        @Override
        public void close()
                throws IOException
        {
            boolean wasWhole = isCopyWhole;
            isCopyWhole = false;
            output.close();
            if (wasWhole) {
                remember(location, copy.toByteArray());
            }
        }
    }
}
