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

import io.trino.plugin.iceberg.IcebergFileFormat;
import io.trino.plugin.iceberg.IcebergSplit.ParquetFileDecryptionData;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

import java.util.Optional;

import static io.trino.plugin.iceberg.IcebergSplitSource.parquetFileDecryptionData;
import static java.util.Objects.requireNonNullElse;

/**
 * Some bytes of a data file, with what a reader must know of it.
 *
 * @param recordCount of the whole file, and negative if it is not known
 */
public record FileRange(
        String path,
        long start,
        long length,
        long fileSize,
        long recordCount,
        IcebergFileFormat format,
        long sequenceNumber,
        Optional<ParquetFileDecryptionData> decryption)
{
    public static FileRange of(Table table, DataFile file)
    {
        return new FileRange(
                file.location(),
                0,
                file.fileSizeInBytes(),
                file.fileSizeInBytes(),
                file.recordCount(),
                IcebergFileFormat.fromIceberg(file.format()),
                requireNonNullElse(file.dataSequenceNumber(), 0L),
                decryption(table, file));
    }

    public static FileRange ofParquet(String path, long size, long rows)
    {
        return new FileRange(path, 0, size, size, rows, IcebergFileFormat.PARQUET, 0, Optional.empty());
    }

    public FileRange slice(long start, long length)
    {
        return new FileRange(path, start, length, fileSize, recordCount, format, sequenceNumber, decryption);
    }

    public long maxRows()
    {
        return recordCount < 0 ? Integer.MAX_VALUE : recordCount;
    }

    static Optional<ParquetFileDecryptionData> decryption(Table table, ContentFile<?> file)
    {
        return parquetFileDecryptionData(file.format(), file.location(), file.fileSizeInBytes(), file.keyMetadata(), table.io(), table.encryption());
    }
}
