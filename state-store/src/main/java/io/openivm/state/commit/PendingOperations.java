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

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

import java.util.function.UnaryOperator;

import static java.util.Objects.requireNonNull;

/**
 * Collects changes to a table in memory, so that they reach the catalog in one commit and Iceberg never retries them on other metadata.
 */
final class PendingOperations
        implements TableOperations
{
    private final TableOperations delegate;
    private final String name;
    private final PendingFiles files;
    private TableMetadata metadata;

    PendingOperations(BaseTable table, TableMetadata metadata)
    {
        this.delegate = table.operations();
        this.name = table.name();
        this.files = new PendingFiles(delegate.io());
        this.metadata = requireNonNull(metadata, "metadata is null");
    }

    BaseTable table()
    {
        return new BaseTable(this, name, _ -> {});
    }

    /**
     * Stores the files that the changed metadata names.
     */
    void storeFiles()
    {
        files.store();
    }

    void update(UnaryOperator<TableMetadata.Builder> change)
    {
        metadata = change.apply(TableMetadata.buildFrom(metadata)).build();
    }

    void apply(UnaryOperator<TableMetadata> change)
    {
        metadata = change.apply(metadata);
    }

    @Override
    public TableMetadata current()
    {
        return metadata;
    }

    @Override
    public TableMetadata refresh()
    {
        return metadata;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata updated)
    {
        metadata = requireNonNull(updated, "updated is null");
    }

    @Override
    public FileIO io()
    {
        // Only the table's own can decrypt its manifests
        return delegate.io() instanceof EncryptingFileIO encrypting ? encrypting : files;
    }

    @Override
    public EncryptionManager encryption()
    {
        return delegate.encryption();
    }

    @Override
    public String metadataFileLocation(String fileName)
    {
        return delegate.metadataFileLocation(fileName);
    }

    @Override
    public LocationProvider locationProvider()
    {
        return delegate.locationProvider();
    }
}
