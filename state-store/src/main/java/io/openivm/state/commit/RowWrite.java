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

import org.apache.iceberg.Schema;

/**
 * The result of running one stage: files that are written, and not yet part of any table.
 */
public sealed interface RowWrite
{
    FileChanges files();

    /**
     * Changes to the rows of a snapshot.
     */
    record Update(long baseSnapshotId, FileChanges files)
            implements RowWrite {}

    /**
     * All rows anew.
     *
     * @param schema the schema that the layout gave the table when the files were written, with its field ids
     */
    record Rebuild(TableLayout layout, Schema schema, FileChanges files)
            implements RowWrite {}
}
