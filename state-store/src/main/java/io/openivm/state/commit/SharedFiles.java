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

import org.apache.iceberg.Table;

import static org.apache.iceberg.TableProperties.GC_ENABLED;
import static org.apache.iceberg.TableProperties.GC_ENABLED_DEFAULT;
import static org.apache.iceberg.TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;
import static org.apache.iceberg.util.PropertyUtil.propertyAsBoolean;

/**
 * Tables whose files others may refer to, so that none may be deleted: those with {@code gc.enabled=false},
 * and those on Nessie, where other branches, tags and earlier commits share them.
 */
public final class SharedFiles
{
    // Nessie adds this to the properties of every table that it serves
    private static final String NESSIE_COMMIT_ID = "nessie.commit.id";

    private SharedFiles() {}

    public static boolean areShared(Table table)
    {
        return isGcDisabled(table) || table.properties().containsKey(NESSIE_COMMIT_ID);
    }

    public static boolean isGcDisabled(Table table)
    {
        return !propertyAsBoolean(table.properties(), GC_ENABLED, GC_ENABLED_DEFAULT);
    }

    /**
     * Stops commits from deleting old metadata files of such a table, which Iceberg does whatever {@code gc.enabled} says.
     */
    public static void keepMetadataFiles(Table table)
    {
        if (areShared(table) && propertyAsBoolean(table.properties(), METADATA_DELETE_AFTER_COMMIT_ENABLED, false)) {
            table.updateProperties().set(METADATA_DELETE_AFTER_COMMIT_ENABLED, "false").commit();
        }
    }
}
