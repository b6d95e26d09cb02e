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
package io.trino.plugin.openivm.write;

import com.google.common.collect.ImmutableList;
import io.trino.plugin.openivm.engine.WriteTarget;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.handle.StorageHandle;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;

import static java.util.Objects.requireNonNull;

/**
 * @param columns in the order of the channels that the sink is given
 */
public record InsertHandle(SchemaTableName name, int id, List<StorageColumn> columns, String specJson, WriteTarget files)
        implements ConnectorInsertTableHandle, StorageHandle
{
    public InsertHandle
    {
        requireNonNull(name, "name is null");
        columns = ImmutableList.copyOf(columns);
        requireNonNull(specJson, "specJson is null");
        requireNonNull(files, "files is null");
    }

    @Override
    public String toString()
    {
        return name.toString();
    }
}
