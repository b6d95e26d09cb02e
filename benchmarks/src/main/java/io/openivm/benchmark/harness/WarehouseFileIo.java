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
package io.openivm.benchmark.harness;

import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

import static com.google.common.base.Preconditions.checkArgument;
import static org.apache.iceberg.Files.localInput;
import static org.apache.iceberg.Files.localOutput;

/**
 * Iceberg's local files under the {@code local:///} locations that Trino gives them.
 */
record WarehouseFileIo(Path warehouse)
        implements FileIO
{
    static final String ROOT = "local:///";

    Path path(String location)
    {
        checkArgument(location.startsWith(ROOT), "Not in the warehouse: %s", location);
        return warehouse.resolve(location.substring(ROOT.length()));
    }

    @Override
    public InputFile newInputFile(String location)
    {
        return new Input(location, localInput(path(location).toFile()));
    }

    @Override
    public OutputFile newOutputFile(String location)
    {
        return new Output(location, localOutput(path(location).toFile()));
    }

    @Override
    public void deleteFile(String location)
    {
        try {
            Files.deleteIfExists(path(location));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Map<String, String> properties()
    {
        return Map.of();
    }

    private record Input(String location, InputFile file)
            implements InputFile
    {
        @Override
        public long getLength()
        {
            return file.getLength();
        }

        @Override
        public SeekableInputStream newStream()
        {
            return file.newStream();
        }

        @Override
        public boolean exists()
        {
            return file.exists();
        }
    }

    private record Output(String location, OutputFile file)
            implements OutputFile
    {
        @Override
        public PositionOutputStream create()
        {
            return file.create();
        }

        @Override
        public PositionOutputStream createOrOverwrite()
        {
            return file.createOrOverwrite();
        }

        @Override
        public InputFile toInputFile()
        {
            return new Input(location, file.toInputFile());
        }
    }
}
