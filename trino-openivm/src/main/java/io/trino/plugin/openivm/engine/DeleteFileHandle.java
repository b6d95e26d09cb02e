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

import io.trino.plugin.iceberg.delete.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Table;

import java.util.List;
import java.util.OptionalLong;

/**
 * A delete file or a deletion vector, with what a reader must know of it.
 */
public record DeleteFileHandle(DeleteFile file)
{
    public static DeleteFileHandle of(Table table, org.apache.iceberg.DeleteFile file)
    {
        return new DeleteFileHandle(DeleteFile.fromIceberg(file, FileRange.decryption(table, file)));
    }

    public String path()
    {
        return file.path();
    }

    public OptionalLong offset()
    {
        return file.contentOffset();
    }

    public long recordCount()
    {
        return file.recordCount();
    }

    public FileContent content()
    {
        return file.content();
    }

    public List<Integer> equalityFieldIds()
    {
        return file.equalityFieldIds();
    }

    public long retainedBytes()
    {
        return file.retainedSizeInBytes();
    }
}
