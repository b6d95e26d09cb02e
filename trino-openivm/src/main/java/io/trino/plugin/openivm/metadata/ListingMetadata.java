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
package io.trino.plugin.openivm.metadata;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import io.openivm.state.record.StorageNames;
import io.trino.plugin.base.classloader.ClassLoaderSafeIterator;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewDirectory;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;

import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

/**
 * Lists materialized views as such, and leaves out the tables that accompany them.
 */
final class ListingMetadata
        extends ForwardingMetadata
{
    private static final Logger log = Logger.get(ListingMetadata.class);

    private final ViewDirectory directory;

    ListingMetadata(ConnectorMetadata delegate, Supplier<ViewCatalog> catalog, ViewDirectory directory)
    {
        super(delegate, catalog);
        this.directory = requireNonNull(directory, "directory is null");
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema)
    {
        return super.listTables(session, schema).stream().filter(ListingMetadata::isVisible).collect(toImmutableList());
    }

    @Override
    public Map<SchemaTableName, RelationType> getRelationTypes(ConnectorSession session, Optional<String> schema)
    {
        Map<SchemaTableName, RelationType> types = new HashMap<>(super.getRelationTypes(session, schema));
        directory.viewsAmong(types.keySet()).forEach(name -> types.replace(name, RelationType.TABLE, RelationType.MATERIALIZED_VIEW));
        return ImmutableMap.copyOf(Maps.filterKeys(types, ListingMetadata::isVisible));
    }

    @Override
    public List<SchemaTableName> listMaterializedViews(ConnectorSession session, Optional<String> schema)
    {
        return Stream.concat(super.listMaterializedViews(session, schema).stream(), views(schema).stream())
                .collect(toImmutableList());
    }

    @Override
    public Map<SchemaTableName, ConnectorMaterializedViewDefinition> getMaterializedViews(ConnectorSession session, Optional<String> schema)
    {
        return ImmutableMap.<SchemaTableName, ConnectorMaterializedViewDefinition>builder()
                .putAll(super.getMaterializedViews(session, schema))
                .putAll(definitions(directory.list(catalog(), schema)))
                .buildKeepingLast();
    }

    @Override
    public ClassLoaderSafeIterator<RelationColumnsMetadata> streamRelationColumns(
            ConnectorSession session,
            Optional<String> schema,
            UnaryOperator<Set<SchemaTableName>> filter)
    {
        return stream(
                schema,
                filter,
                ordinary -> super.streamRelationColumns(session, schema, ordinary),
                (name, view) -> RelationColumnsMetadata.forMaterializedView(name, view.getColumns()));
    }

    @Override
    public ClassLoaderSafeIterator<RelationCommentMetadata> streamRelationComments(
            ConnectorSession session,
            Optional<String> schema,
            UnaryOperator<Set<SchemaTableName>> filter)
    {
        return stream(
                schema,
                filter,
                ordinary -> super.streamRelationComments(session, schema, ordinary),
                (name, view) -> RelationCommentMetadata.forRelation(name, view.getComment()));
    }

    private <T> ClassLoaderSafeIterator<T> stream(
            Optional<String> schema,
            UnaryOperator<Set<SchemaTableName>> filter,
            Function<UnaryOperator<Set<SchemaTableName>>, Iterator<T>> ordinaryRelations,
            BiFunction<SchemaTableName, ConnectorMaterializedViewDefinition, T> describe)
    {
        Set<SchemaTableName> views = views(schema);
        Predicate<SchemaTableName> isOrdinary = name -> isVisible(name) && !views.contains(name);
        Iterator<T> relations = Iterators.concat(
                ordinaryRelations.apply(names -> filter.apply(names.stream().filter(isOrdinary).collect(toImmutableSet()))),
                definitions(filter.apply(views)).entrySet().stream().map(view -> describe.apply(view.getKey(), view.getValue())).iterator());
        return new ClassLoaderSafeIterator<>(relations, getClass().getClassLoader());
    }

    private Map<SchemaTableName, ConnectorMaterializedViewDefinition> definitions(Collection<SchemaTableName> names)
    {
        ImmutableMap.Builder<SchemaTableName, ConnectorMaterializedViewDefinition> definitions = ImmutableMap.builder();
        for (SchemaTableName name : names) {
            try {
                catalog().find(name).ifPresent(view -> definitions.put(name, view.toConnectorDefinition(catalog().name())));
            }
            catch (RuntimeException e) {
                // One damaged view must not hide the others
                log.warn(e, "Cannot list materialized view %s", name);
            }
        }
        return definitions.buildOrThrow();
    }

    private Set<SchemaTableName> views(Optional<String> schema)
    {
        return directory.list(catalog(), schema).stream().filter(this::mayBeView).collect(toImmutableSet());
    }

    private boolean mayBeView(SchemaTableName name)
    {
        try {
            return catalog().isMaterializedView(name);
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot open materialized view %s", name);
            return true;
        }
    }

    private static boolean isVisible(SchemaTableName name)
    {
        return !StorageNames.isReserved(name.getTableName());
    }
}
