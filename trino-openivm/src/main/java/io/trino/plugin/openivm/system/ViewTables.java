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
package io.trino.plugin.openivm.system;

import com.google.inject.Inject;
import io.openivm.state.diff.SnapshotFiles;
import io.trino.plugin.openivm.live.DryRuns;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.TypeManager;

import static java.util.Objects.requireNonNull;

/**
 * Makes the system tables that belong to one view.
 */
public class ViewTables
{
    public static final String PLAN = "$plan";
    public static final String SOURCES = "$sources";

    private final DryRuns dryRuns;
    private final SelectedFiles selectedFiles;
    private final SnapshotFiles files;
    private final TypeManager types;

    @Inject
    public ViewTables(DryRuns dryRuns, SelectedFiles selectedFiles, SnapshotFiles files, TypeManager types)
    {
        this.dryRuns = requireNonNull(dryRuns, "dryRuns is null");
        this.selectedFiles = requireNonNull(selectedFiles, "selectedFiles is null");
        this.files = requireNonNull(files, "files is null");
        this.types = requireNonNull(types, "types is null");
    }

    public SystemTable plan(SchemaTableName name, ViewCatalog catalog, MaterializedView view)
    {
        return new PlanTable(name, catalog, view, dryRuns, types);
    }

    public SystemTable sources(SchemaTableName name, ViewCatalog catalog, MaterializedView view)
    {
        return new SourcesTable(name, catalog, view, dryRuns, selectedFiles, files);
    }
}
