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
package io.openivm.rules.constraint;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import io.openivm.rules.constraint.Regions.Region;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.ChangeSize;
import io.openivm.rules.spi.ChangeSurvey;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageEstimate;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.spi.Version;
import io.openivm.rules.stage.CompiledStage;
import io.openivm.rules.stage.FilteredWrites;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Plans;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Query;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assignEach;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.unionAll;
import static java.util.Objects.requireNonNull;

/**
 * A stage that follows its inputs only outside its frozen region. The view keeps its rows there, and a state table drops them. Its writes are:
 * <ul>
 * <li>its delta, for the rows that were not frozen and are not;
 * <li>new rows less stored rows, for those that were and are not.
 * </ul>
 */
final class FrozenStage
        implements Stage
{
    private final Stage stage;
    private final Input table;
    private final Regions regions;
    private final Optional<Region> frozen;
    private final Optional<Region> thawing;
    private final BiFunction<Subqueries, Inputs, Plan> frozenRows;
    private final Map<String, Column> written;

    /**
     * @param frozenRows those of the view, in its own columns
     */
    FrozenStage(Stage stage, Regions regions, Optional<Region> frozen, Optional<Region> thawing, BiFunction<Subqueries, Inputs, Plan> frozenRows)
    {
        this.stage = requireNonNull(stage, "stage is null");
        this.table = new Input.State(stage.name());
        this.regions = requireNonNull(regions, "regions is null");
        this.frozen = requireNonNull(frozen, "frozen is null");
        this.thawing = requireNonNull(thawing, "thawing is null");
        this.frozenRows = requireNonNull(frozenRows, "frozenRows is null");
        this.written = ImmutableMap.<String, Column>builder()
                .putAll(regions.columnsOf(table))
                .put(Inputs.COPIES, Column.create("copies", SqlType.BIGINT))
                .put(Inputs.STORED_ROW, Column.create("stored_row", SqlType.BIGINT))
                .buildOrThrow();
    }

    @Override
    public String name()
    {
        return stage.name();
    }

    @Override
    public List<Field> fields()
    {
        return stage.fields();
    }

    @Override
    public StoredStage stored()
    {
        return stage.stored();
    }

    @Override
    public Set<Input> inputs()
    {
        return stage.inputs();
    }

    @Override
    public OptionalLong distinctValues(Inputs inputs, String field)
    {
        return stage.distinctValues(inputs, field);
    }

    @Override
    public List<String> operators()
    {
        return stage.operators();
    }

    @Override
    public List<String> rules()
    {
        return append(stage.rules(), keepsItsRule() ? "frozen rows, filtered from the inputs" : "frozen rows, filtered from the result");
    }

    @Override
    public StageStatement rebuild(Inputs inputs, Version version)
    {
        if (frozen.isEmpty()) {
            return stage.rebuild(inputs, version);
        }
        Map<String, Column> columns = regions.columnsOf(table);
        Inputs filtered = new FilteredInputs(inputs, regions, conditions(frozen.stream().toList(), Sql.TRUE), _ -> ImmutableList.of());
        StageStatement all = stage.rebuild(filtered, version);
        Subqueries subqueries = new Subqueries(inputs);
        Plan rows = new Plan.Filter(subqueries.read(all.query(), columns), outside(frozen.stream().toList()));
        if (stored().isView()) {
            // No rule reads the helper columns of a frozen row
            Plan kept = frozenRows.apply(subqueries, inputs);
            rows = unionAll(ImmutableList.of(rows, extend(kept, Plans.nulls(rows.outputs().subList(kept.outputs().size(), columns.size())))));
        }
        return new StageStatement(subqueries.print(rows, all.columns()), all.columns(), all.sessionProperties());
    }

    @Override
    public StageStatement convert(Inputs inputs, StoredStage origin, Version version)
    {
        throw new UnsupportedOperationException("a stage with frozen rows is kept in its table or rebuilt");
    }

    @Override
    public StageStatement recompute(Inputs inputs)
    {
        return together(ImmutableList.of(recompute(inputs, Sql.TRUE)), inputs);
    }

    @Override
    public Optional<StageStatement> update(Inputs inputs)
    {
        return update(inputs, false);
    }

    @Override
    public Optional<StageStatement> streamedUpdate(Inputs inputs)
    {
        return update(inputs, true);
    }

    @Override
    public boolean isOutdated(Inputs inputs)
    {
        return stage.isOutdated(inputs);
    }

    @Override
    public boolean streamsEveryRow(Inputs inputs)
    {
        return stage.streamsEveryRow(inputs);
    }

    @Override
    public Optional<StageEstimate> estimate(Inputs inputs, Map<Input, ChangeSize> sizes)
    {
        return thawing.isPresent() ? Optional.empty() : stage.estimate(inputs, sizes);
    }

    /**
     * Metadata counts the rows of dropped partitions, of which a delta may read none. Counting the others opens only their files.
     */
    @Override
    public Optional<ChangeSurvey> survey(Inputs inputs)
    {
        FilteredInputs filtered = filtered(inputs, bothRegions(), Sql.TRUE);
        List<Input> shrunk = inputs().stream()
                .filter(input -> filtered.conditions().containsKey(input) && inputs.change(input).removed() > inputs.change(input).added())
                .toList();
        if (shrunk.isEmpty()) {
            return stage.survey(filtered);
        }
        List<Plan> counts = shrunk.stream()
                .<Plan>map(input -> new Plan.Aggregate(
                        new Plan.Scan(input, Version.CHANGES, ImmutableMap.of()),
                        ImmutableList.of(),
                        ImmutableList.of(Assignment.of("changed", SqlType.BIGINT, Sql.call("count")))))
                .toList();
        Plan row = counts.size() == 1 ? counts.getFirst() : new Plan.InnerJoin(counts, ImmutableList.of());
        Query query = PlanPrinter.print(row, IntStream.range(0, shrunk.size()).mapToObj(index -> "figure_" + index).toList(), filtered::read);
        Function<List<Long>, Map<Input, ChangeSize>> sizes = values ->
                Maps.toMap(shrunk, input -> new ChangeSize(Math.max(1, values.get(shrunk.indexOf(input))), ImmutableMap.of()));
        return Optional.of(new ChangeSurvey(query, 0, sizes.apply(Collections.nCopies(shrunk.size(), 1L)), sizes));
    }

    private Optional<StageStatement> update(Inputs inputs, boolean streams)
    {
        CompiledStage compiled = (CompiledStage) stage;
        // Two evaluations of one group could break its ties differently, and so put a row in both regions or in neither
        boolean splitsGroups = thawing.isPresent() && !keepsItsRule() && FilteredWrites.statefulOperator(compiled).isPresent();
        if (splitsGroups || isOutdated(inputs) || inputs().stream().anyMatch(Input.External.class::isInstance)) {
            return Optional.of(recompute(inputs));
        }

        Inputs filtered = filtered(inputs, bothRegions(), Sql.TRUE);
        Optional<StageStatement> delta;
        if (keepsItsRule()) {
            delta = streams ? stage.streamedUpdate(filtered) : stage.update(filtered);
        }
        else {
            delta = new FilteredWrites(compiled, outside(bothRegions()), filtered).update(streams);
        }
        List<StageStatement> parts = Stream.concat(delta.stream(), thawing.map(region -> recompute(inputs, region.rows())).stream()).toList();
        return parts.isEmpty() ? Optional.empty() : Optional.of(together(parts, inputs));
    }

    private StageStatement recompute(Inputs inputs, Expression among)
    {
        List<Region> skipped = frozen.stream().toList();
        return new FilteredWrites((CompiledStage) stage, Sql.and(among, outside(skipped)), filtered(inputs, skipped, among)).recompute();
    }

    private StageStatement together(List<StageStatement> parts, Inputs inputs)
    {
        Subqueries subqueries = new Subqueries(inputs);
        List<Plan> branches = new ArrayList<>();
        parts.forEach(part -> branches.add(writes(subqueries.read(part.query(), Maps.toMap(part.columns(), written::get)))));
        frozen.filter(_ -> !stored().isView()).ifPresent(region -> branches.add(removals(region)));
        if (branches.size() == 1) {
            return parts.getFirst();
        }
        List<String> names = ImmutableList.copyOf(written.keySet());
        // Those of a delta would broadcast the joins of a recomputation
        return new StageStatement(subqueries.print(unionAll(branches), names), names, parts.getLast().sessionProperties());
    }

    private Plan writes(Plan part)
    {
        Set<Column> present = ImmutableSet.copyOf(part.outputs());
        return new Plan.Project(part, assignEach(ImmutableList.copyOf(written.values()), column -> {
            Expression otherwise = column.equals(written.get(Inputs.COPIES)) ? Sql.bigint(1) : Sql.nullOf(column.type());
            return present.contains(column) ? column.ref() : otherwise;
        }));
    }

    // Nothing would keep these rows current, so they would outlive an erasure
    private Plan removals(Region region)
    {
        Plan stored = Subqueries.scan(table, Version.PREVIOUS, Maps.filterKeys(written, name -> !name.equals(Inputs.COPIES)));
        Plan named = select(new Plan.Filter(stored, region.rows()), ImmutableList.of(written.get(Inputs.STORED_ROW)));
        return writes(extend(named, new Assignment(written.get(Inputs.COPIES), Sql.bigint(0))));
    }

    private boolean keepsItsRule()
    {
        return bothRegions().stream().allMatch(region -> region.inputs().isPresent());
    }

    private List<Region> bothRegions()
    {
        return Stream.concat(frozen.stream(), thawing.stream()).toList();
    }

    private Expression outside(List<Region> skipped)
    {
        return Sql.and(skipped.stream().map(region -> regions.notTrue(table, region.rows())).toList());
    }

    private FilteredInputs filtered(Inputs inputs, List<Region> skipped, Expression among)
    {
        Function<Input, List<String>> hidden = input ->
                input.equals(table) ? ImmutableList.of(Inputs.WEIGHT, Inputs.STORED_ROW) : ImmutableList.of(Inputs.WEIGHT);
        return new FilteredInputs(inputs, regions, conditions(skipped, among), hidden);
    }

    private ListMultimap<Input, Expression> conditions(List<Region> skipped, Expression among)
    {
        ImmutableListMultimap.Builder<Input, Expression> conditions = ImmutableListMultimap.builder();
        conditions.put(table, Sql.and(among, outside(skipped)));
        skipped.forEach(region -> region.inputs().ifPresent(inputs -> inputs.forEach((input, rows) -> conditions.put(input, regions.notTrue(input, rows)))));
        return conditions.build();
    }
}
