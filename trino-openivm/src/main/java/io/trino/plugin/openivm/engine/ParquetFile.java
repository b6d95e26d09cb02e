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

import io.trino.plugin.iceberg.IcebergFileWriter;
import io.trino.spi.Page;

import static java.util.Objects.requireNonNull;

/**
 * A file that is being written, and belongs to no table.
 */
public final class ParquetFile
{
    private final IcebergFileWriter writer;

    ParquetFile(IcebergFileWriter writer)
    {
        this.writer = requireNonNull(writer, "writer is null");
    }

    /**
     * Leaves out the page's columns beyond those of the file.
     */
    public void append(Page page)
    {
        writer.appendRows(page);
    }

    public long estimatedBytes()
    {
        return writer.getWrittenBytes();
    }

    public void finish()
    {
        writer.commit();
    }

    public void abort()
    {
        writer.rollback();
    }
}
