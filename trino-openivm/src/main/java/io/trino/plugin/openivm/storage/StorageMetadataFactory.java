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
package io.trino.plugin.openivm.storage;

import com.google.inject.Inject;
import io.trino.plugin.openivm.handle.Loans;
import io.trino.plugin.openivm.scan.SourceStatistics;
import io.trino.plugin.openivm.scan.VersionFiles;
import io.trino.plugin.openivm.write.StageWriter;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.type.TypeManager;

import static java.util.Objects.requireNonNull;

public class StorageMetadataFactory
{
    private final TypeManager typeManager;
    private final SourceStatistics statistics;
    private final VersionFiles files;
    private final StageWriter writer;
    private final Colocation colocation;
    private final Loans loans;

    @Inject
    public StorageMetadataFactory(
            TypeManager typeManager,
            SourceStatistics statistics,
            VersionFiles files,
            StageWriter writer,
            Colocation colocation,
            Loans loans)
    {
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.statistics = requireNonNull(statistics, "statistics is null");
        this.files = requireNonNull(files, "files is null");
        this.writer = requireNonNull(writer, "writer is null");
        this.colocation = requireNonNull(colocation, "colocation is null");
        this.loans = requireNonNull(loans, "loans is null");
    }

    public StorageMetadata create(ConnectorTransactionHandle transaction)
    {
        return new StorageMetadata(typeManager, statistics, files, writer, colocation, table -> loans.lend(transaction, table));
    }
}
