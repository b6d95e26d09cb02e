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
package org.apache.iceberg;

import java.util.List;

/**
 * Iceberg's own rules for which delete files apply to a data file. They are visible only in this package,
 * and to a scan, which reads every manifest again.
 */
public final class OpenIvmDeleteIndex
{
    private final DeleteFileIndex index;

    public OpenIvmDeleteIndex(Table table, List<DeleteFile> deletes)
    {
        index = DeleteFileIndex.builderFor(deletes)
                .schemasById(table.schemas())
                .specsById(table.specs())
                .build();
    }

    public List<DeleteFile> deletesOf(DataFile file)
    {
        return List.of(index.forDataFile(file));
    }
}
