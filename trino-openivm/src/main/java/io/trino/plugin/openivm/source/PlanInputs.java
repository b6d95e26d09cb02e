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
package io.trino.plugin.openivm.source;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Spread;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.Version;
import io.openivm.state.diff.FileMetrics;
import io.openivm.state.diff.SnapshotDiff;
import io.openivm.state.diff.SnapshotFiles;
import io.openivm.state.record.Frontier;
import io.trino.plugin.openivm.plan.TimeSpans;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.StageAlias;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.Table;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Types.NestedField;

import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

import static io.openivm.rules.tree.Sql.NOWHERE;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Objects.requireNonNull;

/**
 * The inputs of a plan as versions of tables in this catalog. Stages are added as they become known.
 */
public final class PlanInputs
        implements Inputs
{
    private final String catalogName;
    private final MaterializedView view;
    private final Instant clock;
    private final SnapshotFiles files;
    private final Map<Input, TableChange> tables;
    private final Map<String, Stage> stages;
    private final Map<Input, Function<String, OptionalLong>> distinctValues = new ConcurrentHashMap<>();
    private final Map<Map.Entry<Input, String>, Optional<Spread>> spreads = new ConcurrentHashMap<>();

    public PlanInputs(String catalogName, MaterializedView view, List<Stage> stages, Map<Input.Source, TableChange> sources, Instant clock, SnapshotFiles files)
    {
        this.files = requireNonNull(files, "files is null");
        this.stages = Maps.uniqueIndex(stages, Stage::name);
        this.catalogName = requireNonNull(catalogName, "catalogName is null");
        this.view = requireNonNull(view, "view is null");
        this.tables = new ConcurrentHashMap<>(sources);
        this.clock = requireNonNull(clock, "clock is null");
    }

    public void setStage(String stage, TableChange change)
    {
        tables.put(new Input.State(stage), change);
    }

    /**
     * An upstream view is read under its own name, which has versions only in a statement with a {@link Grant} for it.
     */
    @Override
    public Table read(Input input, Version version)
    {
        TableName name = switch (input) {
            case Input.Source source -> new TableName(catalogName, source.name().schema(), source.name().table());
            case Input.State state -> new StageAlias(view.name(), state.stage()).in(catalogName);
            case Input.External external -> throw new IllegalArgumentException("Relation has no versions: " + external.name());
        };
        QueryPeriod period = new QueryPeriod(NOWHERE, QueryPeriod.RangeType.VERSION, new StringLiteral(NOWHERE, table(input).version(version).text()));
        return new Table(NOWHERE, name.toQualifiedName(), period, Optional.empty());
    }

    @Override
    public Change change(Input input)
    {
        SnapshotDiff diff = table(input).diff();
        // An equality delete could remove every row, and rarely removes more than one
        long likely = max(1, diff.estimatedRows());
        return new Change(min(diff.maxAddedRows(), likely), min(diff.maxRemovedRows(), likely), diff.hasTransients());
    }

    @Override
    public long rows(Input input)
    {
        return table(input).rows();
    }

    @Override
    public OptionalLong distinctValues(Input input, String field)
    {
        if (input instanceof Input.State(String stage)) {
            return stages.get(stage).distinctValues(this, field);
        }
        return distinctValues.computeIfAbsent(input, _ -> DistinctValues.of(table(input).table(), table(input).current())).apply(field);
    }

    @Override
    public Optional<Spread> spread(Input input, String field)
    {
        if (!(input instanceof Input.Source)) {
            return Optional.empty();
        }
        TableChange source = table(input);
        List<DataFile> changedFiles = Lists.transform(source.diff().parts(), part -> part.file().data());
        return spreads.computeIfAbsent(Map.entry(input, field), _ -> TimeSpans.spreadOf(source.table(), field, changedFiles, files));
    }

    @Override
    public boolean isChangeDisjoint(Input input, String field)
    {
        NestedField column = table(input).table().schema().asStruct().caseInsensitiveField(field);
        return column != null && table(input).diff().isDisjointIn(column);
    }

    @Override
    public boolean hasNoNulls(Input.State stage, Version version, String field)
    {
        BaseTable table = table(stage).table();
        NestedField column = table.schema().asStruct().caseInsensitiveField(field);
        return column != null && table(stage).version(version).snapshotIds().allMatch(id -> SnapshotFiles.isListedWhole(table, id)
                && files.all(table, id).stream().allMatch(file -> FileMetrics.hasNoNulls(file.data(), column.fieldId())));
    }

    @Override
    public ZonedDateTime clock(Version version)
    {
        Instant instant = version == Version.PREVIOUS ? view.lastFrontier().map(Frontier::clock).orElse(clock) : clock;
        return instant.atZone(view.timeZone());
    }

    public TableChange table(Input input)
    {
        return requireNonNull(tables.get(input), () -> "Unknown input " + input);
    }
}
