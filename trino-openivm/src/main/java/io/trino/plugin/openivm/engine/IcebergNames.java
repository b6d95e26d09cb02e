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

import io.trino.plugin.iceberg.IcebergTableName;
import io.trino.plugin.iceberg.IcebergUtil;

/**
 * How the embedded connector reads the names of tables, such as {@code t$files}, and of files.
 */
public final class IcebergNames
{
    private IcebergNames() {}

    public static boolean isIcebergTableName(String name)
    {
        return IcebergTableName.isIcebergTableName(name);
    }

    public static boolean isDataTable(String name)
    {
        return IcebergTableName.isDataTable(name);
    }

    public static String tableNameFrom(String name)
    {
        return IcebergTableName.tableNameFrom(name);
    }

    public static String fileName(String path)
    {
        return IcebergUtil.fileName(path);
    }
}
