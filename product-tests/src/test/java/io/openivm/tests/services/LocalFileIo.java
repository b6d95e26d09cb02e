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
package io.openivm.tests.services;

import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

import java.io.File;
import java.util.Map;

import static com.google.common.base.Verify.verify;

/**
 * Resolves {@code local:///} and {@code file:///} as Trino's local file system does.
 */
record LocalFileIo(File root)
        implements FileIO
{
    @Override
    public InputFile newInputFile(String location)
    {
        return new LocalFile(location, resolve(location));
    }

    @Override
    public OutputFile newOutputFile(String location)
    {
        return new LocalFile(location, resolve(location));
    }

    @Override
    public void deleteFile(String location)
    {
        File file = resolve(location);
        verify(file.delete() || !file.exists(), "Cannot delete %s", file);
    }

    @Override
    public Map<String, String> properties()
    {
        return Map.of();
    }

    private File resolve(String location)
    {
        return root.toPath().resolve(location.replaceFirst("^(local|file):/+", "")).toFile();
    }

    private record LocalFile(String location, File file)
            implements InputFile, OutputFile
    {
        @Override
        public long getLength()
        {
            return file.length();
        }

        @Override
        public SeekableInputStream newStream()
        {
            return Files.localInput(file).newStream();
        }

        @Override
        public boolean exists()
        {
            return file.exists();
        }

        @Override
        public PositionOutputStream create()
        {
            return Files.localOutput(file).create();
        }

        @Override
        public PositionOutputStream createOrOverwrite()
        {
            return Files.localOutput(file).createOrOverwrite();
        }

        @Override
        public InputFile toInputFile()
        {
            return this;
        }
    }
}
