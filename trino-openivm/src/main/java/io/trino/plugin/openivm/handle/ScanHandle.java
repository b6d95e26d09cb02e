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
package io.trino.plugin.openivm.handle;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SchemaParser;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.TableProperties.DEFAULT_NAME_MAPPING;

/**
 * A version of a table, under the table's current schema. The predicate only prunes: the engine still applies it to the rows.
 */
public final class ScanHandle
        implements ConnectorTableHandle, StorageHandle
{
    private final SchemaTableName name;
    private final String version;
    private final String schemaJson;
    private final Optional<String> nameMappingJson;
    private final TupleDomain<StorageColumn> predicate;
    // Only on the coordinator
    private final Optional<Loaded> loaded;

    @JsonCreator
    public ScanHandle(
            @JsonProperty("name") SchemaTableName name,
            @JsonProperty("version") String version,
            @JsonProperty("schemaJson") String schemaJson,
            @JsonProperty("nameMappingJson") Optional<String> nameMappingJson,
            @JsonProperty("predicate") TupleDomain<StorageColumn> predicate)
    {
        this(name, version, schemaJson, nameMappingJson, predicate, Optional.empty());
    }

    public ScanHandle(SchemaTableName name, Supplier<BaseTable> table, TableVersion version, List<StorageColumn> columns)
    {
        this(name,
                version.text(),
                SchemaParser.toJson(table.get().schema()),
                Optional.ofNullable(table.get().properties().get(DEFAULT_NAME_MAPPING)),
                TupleDomain.all(),
                Optional.of(new Loaded(table, version, ImmutableList.copyOf(columns), ImmutableSet.copyOf(columns))));
    }

    private ScanHandle(
            SchemaTableName name,
            String version,
            String schemaJson,
            Optional<String> nameMappingJson,
            TupleDomain<StorageColumn> predicate,
            Optional<Loaded> loaded)
    {
        this.name = requireNonNull(name, "name is null");
        this.version = requireNonNull(version, "version is null");
        this.schemaJson = requireNonNull(schemaJson, "schemaJson is null");
        this.nameMappingJson = requireNonNull(nameMappingJson, "nameMappingJson is null");
        this.predicate = requireNonNull(predicate, "predicate is null");
        this.loaded = requireNonNull(loaded, "loaded is null");
    }

    @JsonProperty
    @Override
    public SchemaTableName name()
    {
        return name;
    }

    @JsonProperty("version")
    public String versionText()
    {
        return version;
    }

    @JsonProperty
    public String schemaJson()
    {
        return schemaJson;
    }

    @JsonProperty
    public Optional<String> nameMappingJson()
    {
        return nameMappingJson;
    }

    @JsonProperty
    public TupleDomain<StorageColumn> predicate()
    {
        return predicate;
    }

    public BaseTable table()
    {
        return loaded.orElseThrow().table().get();
    }

    public TableVersion tableVersion()
    {
        return loaded.orElseThrow().version();
    }

    public List<StorageColumn> columns()
    {
        return loaded.orElseThrow().columns();
    }

    /**
     * The columns and fields of structs that the engine may still ask for.
     */
    public Set<StorageColumn> projected()
    {
        return loaded.orElseThrow().projected();
    }

    public ScanHandle withProjected(Set<StorageColumn> projected)
    {
        Loaded narrowed = new Loaded(loaded.orElseThrow().table(), tableVersion(), columns(), ImmutableSet.copyOf(projected));
        return new ScanHandle(name, version, schemaJson, nameMappingJson, predicate, Optional.of(narrowed));
    }

    /**
     * A handle that keeps its table after the end of its {@link Loans loan}.
     */
    public ScanHandle pinned()
    {
        BaseTable table = table();
        Loaded kept = new Loaded(() -> table, tableVersion(), columns(), projected());
        return new ScanHandle(name, version, schemaJson, nameMappingJson, predicate, Optional.of(kept));
    }

    public ScanHandle withPredicate(TupleDomain<StorageColumn> predicate)
    {
        return new ScanHandle(name, version, schemaJson, nameMappingJson, predicate, loaded);
    }

    @Override
    public boolean equals(Object other)
    {
        return other instanceof ScanHandle that &&
                name.equals(that.name) &&
                version.equals(that.version) &&
                schemaJson.equals(that.schemaJson) &&
                nameMappingJson.equals(that.nameMappingJson) &&
                predicate.equals(that.predicate) &&
                loaded.map(Loaded::projected).equals(that.loaded.map(Loaded::projected));
    }

    @Override
    public int hashCode()
    {
        return Objects.hash(name, version, schemaJson, nameMappingJson, predicate);
    }

    @Override
    public String toString()
    {
        return "%s (%s)".formatted(name, version);
    }

    private record Loaded(Supplier<BaseTable> table, TableVersion version, List<StorageColumn> columns, Set<StorageColumn> projected) {}
}
