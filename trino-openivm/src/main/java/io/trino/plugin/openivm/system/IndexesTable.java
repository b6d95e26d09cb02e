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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.trino.plugin.openivm.index.Index;
import io.trino.plugin.openivm.index.IndexFiles;
import io.trino.plugin.openivm.index.Indexes;
import io.trino.plugin.openivm.index.StoredIndex;
import io.trino.plugin.openivm.system.VisibleViews.VisibleView;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

/**
 * {@code system.indexes}: those that storage has now, of the tables and under the views that the user may see.
 */
public class IndexesTable
        extends ListedTable<IndexesTable.Row>
{
    private static final Logger log = Logger.get(IndexesTable.class);

    private final VisibleViews views;
    private final IndexFiles files;
    private final Indexes indexes;

    @Inject
    public IndexesTable(VisibleViews views, IndexFiles files, Indexes indexes)
    {
        super(new SchemaTableName("system", "indexes"), ImmutableList.of(
                Column.text("source", row -> row.host().catalog().name() + "." + row.index().source()),
                Column.texts("columns", row -> row.index().columnNames()),
                Column.number("bytes", row -> Optional.of(row.index().bytes())),
                Column.texts("used_by", Row::usedBy),
                Column.text("stored_with", row -> row.host().view().name().toString())));
        this.views = requireNonNull(views, "views is null");
        this.files = requireNonNull(files, "files is null");
        this.indexes = requireNonNull(indexes, "indexes is null");
    }

    @Override
    Stream<Row> rows(ConnectorSession session, ConnectorAccessControl accessControl, TupleDomain<String> constraint)
    {
        List<VisibleView> visible = views.list(session, accessControl, TupleDomain.all()).collect(toImmutableList());
        Set<SchemaTableName> names = visible.stream().map(host -> host.view().name()).collect(toImmutableSet());
        return visible.stream()
                .flatMap(host -> indexesOf(host).map(stored -> new Row(host, stored.index(), usedBy(stored, names))))
                .filter(row -> !accessControl.filterTables(null, ImmutableSet.of(row.index().source())).isEmpty());
    }

    private List<String> usedBy(StoredIndex stored, Set<SchemaTableName> visible)
    {
        return indexes.usesOf(stored).stream().map(Index.Use::view).filter(visible::contains).map(SchemaTableName::toString).sorted().toList();
    }

    private Stream<StoredIndex> indexesOf(VisibleView host)
    {
        try {
            return files.list(host.catalog().session(), host.view()).stream().flatMap(entry -> entry.intact().stream());
        }
        catch (IOException | RuntimeException e) {
            log.warn(e, "Leaving the indexes of materialized view %s out of a listing", host.view().name());
            return Stream.empty();
        }
    }

    record Row(VisibleView host, Index index, List<String> usedBy) {}
}
