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
package io.openivm.rules.testing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.openivm.rules.spi.Carryover;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.ChangeSize;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Spread;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.Version;
import io.trino.spi.Page;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.Type;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Table;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.lang.Math.toIntExact;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * One refresh of a plan: serves its inputs and applies what its statements return, leaving the stages it began from untouched.
 */
final class Refresh
        implements Inputs
{
    private static final long HUGE_ROW_COUNT = 10_000_000;
    private static final long SPARSE_ROW_COUNT = 1_000;
    private static final long FEW_VALUES = 100;
    private static final double MANY_DAYS = 10_000;

    private final Database database;
    private final Map<String, History> stored;
    private final Map<String, History> stages = new HashMap<>();
    private final Instant previousTime;
    private final Estimates estimates;
    private final List<StageStatement> statements = new ArrayList<>();
    private final Set<String> written = new HashSet<>();

    Refresh(Database database, Map<String, History> stages, Instant previousTime, Estimates estimates)
    {
        this.database = database;
        this.stored = ImmutableMap.copyOf(Maps.transformValues(stages, History::settle));
        this.stages.putAll(stored);
        this.previousTime = previousTime;
        this.estimates = estimates;
    }

    @Override
    public Relation read(Input input, Version version)
    {
        if (input instanceof Input.State(String stage)) {
            verify(version == Version.PREVIOUS || written.contains(stage), "Version %s of stage %s is read before it is written", version, stage);
        }
        History history = history(input);
        String name = name(input) + "$" + version.name().toLowerCase(ENGLISH);
        database.putTemporary(name, () -> history.read(version));
        return new Table(new TableName(Database.CATALOG, Database.SCHEMA, name).toQualifiedName());
    }

    @Override
    public Change change(Input input)
    {
        Change change = history(input).change();
        if (estimates == Estimates.VAGUE && input instanceof Input.Source) {
            return new Change(change.added() + 1, change.removed() + 1, true);
        }
        return change;
    }

    @Override
    public long rows(Input input)
    {
        return switch (estimates) {
            case EXACT -> input instanceof Input.State(String stage) && !stages.containsKey(stage) ? 0 : history(input).current().size();
            case TINY -> 0;
            case SPARSE -> SPARSE_ROW_COUNT;
            case HUGE -> HUGE_ROW_COUNT;
            case VAGUE -> input instanceof Input.State ? HUGE_ROW_COUNT / 16 : HUGE_ROW_COUNT;
        };
    }

    @Override
    public OptionalLong distinctValues(Input input, String field)
    {
        return switch (estimates) {
            case HUGE, SPARSE -> OptionalLong.of(HUGE_ROW_COUNT);
            case VAGUE -> OptionalLong.of(FEW_VALUES);
            case EXACT, TINY -> OptionalLong.empty();
        };
    }

    @Override
    public boolean hasNoNulls(Input.State stage, Version version, String field)
    {
        Rows rows = history(stage).read(version);
        int channel = Iterables.indexOf(rows.columns(), column -> column.getName().equalsIgnoreCase(field));
        return estimates != Estimates.VAGUE && IntStream.range(0, rows.size()).noneMatch(rows.page().getBlock(channel)::isNull);
    }

    @Override
    public boolean isChangeDisjoint(Input input, String field)
    {
        return estimates == Estimates.HUGE || estimates == Estimates.TINY;
    }

    @Override
    public Optional<Spread> spread(Input input, String field)
    {
        return Optional.of(new Spread(MANY_DAYS, MANY_DAYS)).filter(_ -> estimates == Estimates.HUGE);
    }

    @Override
    public ZonedDateTime clock(Version version)
    {
        return (version == Version.PREVIOUS ? previousTime : database.now()).atZone(ZoneId.of("UTC"));
    }

    /**
     * @param method for a stage that has the choice
     */
    void run(Stage stage, List<Stage> plan, Map<String, Carryover> carryovers, UpdateMethod method)
    {
        Carryover carryover = carryovers.get(stage.name());
        List<Stage> readers = Carryover.keptReaders(stage, plan, carryovers::get);
        readers.forEach(reader -> bind(reader, carryovers.get(reader.name())));
        bind(stage, carryover);
        switch (carryover) {
            case Carryover.None _ -> fill(stage, stage.rebuild(this, Version.CURRENT));
            case Carryover.Outdated _ -> update(stage, readers, UpdateMethod.RECOMPUTE);
            case Carryover.Kept _ -> update(stage, readers, method);
            case Carryover.Converted(StoredStage origin) when stage.stored().isView() -> fill(stage, stage.convert(this, origin, Version.CURRENT));
            case Carryover.Converted(StoredStage origin) -> refill(stage, readers, stage.convert(this, origin, Version.PREVIOUS), method);
            case Carryover.Restored _ -> refill(stage, readers, stage.rebuild(this, Version.PREVIOUS), method);
        }
        written.add(stage.name());
    }

    /**
     * Asks for what a refresh chooses by, which must work for any stage.
     */
    void checkEstimates(Stage stage)
    {
        Map<Input, ChangeSize> sizes = stage.survey(this)
                .map(survey -> survey.reader().apply(Lists.transform(database.query(formatSql(survey.query()), ImmutableMap.of()).row(0), Long.class::cast)))
                .orElse(ImmutableMap.of());
        stage.estimate(this, sizes).ifPresent(estimate -> assertThat(List.of(estimate.delta(), estimate.query(), estimate.comparison(), estimate.writeAll()))
                .as("estimates of %s", stage.name())
                .allMatch(work -> work >= 0 && Double.isFinite(work)));
    }

    private void bind(Stage stage, Carryover carryover)
    {
        carryover.origin().ifPresent(origin -> stages.put(stage.name(), stored.get(origin.name())));
    }

    private void refill(Stage stage, List<Stage> readers, StageStatement previousRows, UpdateMethod method)
    {
        fill(stage, previousRows);
        stages.put(stage.name(), stages.get(stage.name()).settle());
        update(stage, readers, method);
    }

    private void fill(Stage stage, StageStatement statement)
    {
        List<ColumnMetadata> columns = stage.fields().stream()
                .map(field -> new ColumnMetadata(field.name(), Engine.INSTANCE.type(field.type().text())))
                .collect(toImmutableList());
        write(stage, statement, History.of(Rows.of(columns, ImmutableList.of())));
    }

    private void update(Stage stage, List<Stage> readers, UpdateMethod method)
    {
        method.statement(stage, this, readers).ifPresent(statement -> write(stage, statement.narrowed(this::survey), stages.get(stage.name())));
    }

    private List<Long> survey(Query query, Map<String, String> sessionProperties)
    {
        return Lists.transform(database.query(formatSql(query), sessionProperties).toList(), row -> (Long) row.getFirst());
    }

    Map<String, History> stages()
    {
        return ImmutableMap.copyOf(stages);
    }

    List<StageStatement> statements()
    {
        return ImmutableList.copyOf(statements);
    }

    private void write(Stage stage, StageStatement statement, History history)
    {
        statements.add(statement);
        Rows result = database.query(formatSql(statement.query()), statement.sessionProperties());
        List<ColumnMetadata> columns = history.rows().columns();
        assertThat(result.columns()).as("columns written to %s", stage.name()).hasSameSizeAs(statement.columns());
        assertThat(statement.columns().subList(0, columns.size())).isEqualTo(Lists.transform(stage.fields(), Field::name));

        int copies = statement.columns().indexOf(COPIES);
        int storedRow = statement.columns().indexOf(STORED_ROW);
        IntStream.Builder added = IntStream.builder();
        IntStream.Builder removed = IntStream.builder();
        for (int position = 0; position < result.size(); position++) {
            long count = copies < 0 ? 1 : ((Number) result.value(position, copies)).longValue();
            verify(count >= 0, "Negative number of copies: %s", result.row(position));
            for (long copy = 0; copy < count; copy++) {
                added.add(position);
            }
            if (storedRow >= 0 && result.value(position, storedRow) instanceof Long id) {
                removed.add(toIntExact(id));
            }
        }
        // A table that is kept from an earlier plan may have the fields in another order
        Page fields = result.page().getColumns(columns.stream().map(ColumnMetadata::getName).mapToInt(statement.columns()::indexOf).toArray());
        List<ColumnMetadata> types = Lists.transform(columns, column -> result.columns().get(statement.columns().indexOf(column.getName())));
        History changed = history.remove(removed.build()).add(coerce(new Rows(types, fields).select(added.build()), columns));
        int flags = statement.columns().indexOf(FLAGS);
        boolean isNoticed = flags < 0 || IntStream.range(0, result.size()).anyMatch(position -> result.value(position, flags).equals(List.of(true)));
        stages.put(stage.name(), isNoticed ? changed : changed.settle());
    }

    /**
     * Widens values as {@code INSERT} would, but refuses the narrowing that it would also do.
     */
    private Rows coerce(Rows rows, List<ColumnMetadata> columns)
    {
        List<Type> types = Lists.transform(columns, ColumnMetadata::getType);
        if (rows.types().equals(types)) {
            return rows;
        }
        List<ColumnMetadata> renamed = new ArrayList<>();
        for (int channel = 0; channel < columns.size(); channel++) {
            Type type = rows.types().get(channel);
            verify(Engine.INSTANCE.canCoerce(type, types.get(channel)), "A value of type %s is written to %s", type, columns.get(channel));
            renamed.add(new ColumnMetadata(columns.get(channel).getName(), type));
        }
        database.putTemporary("$written", () -> new Rows(renamed, rows.page()));
        return database.cast("TABLE \"$written\"", columns);
    }

    private History history(Input input)
    {
        return switch (input) {
            case Input.Source source -> database.history(source.name().table());
            case Input.State state -> requireNonNull(stages.get(state.stage()), () -> "No stage " + state.stage());
            case Input.External external -> throw new IllegalArgumentException("Asked about " + external);
        };
    }

    private static String name(Input input)
    {
        return input instanceof Input.Source source ? source.name().table() : "$" + ((Input.State) input).stage();
    }
}
