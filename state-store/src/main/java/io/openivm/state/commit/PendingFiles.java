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
package io.openivm.state.commit;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newVirtualThreadPerTaskExecutor;

/**
 * Holds the manifests and manifest lists of a commit in memory, and then stores them all at once.
 * Iceberg would write them one after another and read some of them back, and on an object store each request takes its time.
 */
final class PendingFiles
        implements FileIO
{
    private final FileIO storage;
    private final Map<String, InMemoryOutputFile> files = new ConcurrentHashMap<>();

    PendingFiles(FileIO storage)
    {
        this.storage = requireNonNull(storage, "storage is null");
    }

    void store()
    {
        List<Future<?>> writes = new ArrayList<>();
        try (ExecutorService executor = newVirtualThreadPerTaskExecutor()) {
            files.values().forEach(file -> writes.add(executor.submit(() -> store(file))));
        }
        try {
            writes.forEach(Futures::getUnchecked);
        }
        catch (UncheckedExecutionException e) {
            throwIfUnchecked(e.getCause());
            throw e;
        }
        files.clear();
    }

    private void store(InMemoryOutputFile file)
    {
        try (OutputStream output = storage.newOutputFile(file.location()).create()) {
            output.write(file.toByteArray());
        }
        catch (IOException e) {
            throw new UncheckedIOException("Failed to write " + file.location(), e);
        }
    }

    @Override
    public OutputFile newOutputFile(String path)
    {
        return files.computeIfAbsent(path, _ -> new InMemoryOutputFile(path));
    }

    @Override
    public InputFile newInputFile(String path)
    {
        return pending(path).orElseGet(() -> storage.newInputFile(path));
    }

    @Override
    public InputFile newInputFile(String path, long length)
    {
        return pending(path).orElseGet(() -> storage.newInputFile(path, length));
    }

    @Override
    public void deleteFile(String path)
    {
        if (files.remove(path) == null) {
            storage.deleteFile(path);
        }
    }

    @Override
    public Map<String, String> properties()
    {
        return storage.properties();
    }

    private Optional<InputFile> pending(String path)
    {
        return Optional.ofNullable(files.get(path)).map(file -> new InMemoryInputFile(path, file.toByteArray()));
    }
}
