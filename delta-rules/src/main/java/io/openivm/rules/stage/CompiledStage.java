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
package io.openivm.rules.stage;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Clock;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.cost.Surveys;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Leaves;
import io.openivm.rules.derive.Surveyor;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.signature.Meanings;
import io.openivm.rules.spi.ChangeSize;
import io.openivm.rules.spi.ChangeSurvey;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageEstimate;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static java.util.Objects.requireNonNull;

/**
 * A rule and a layout, as the statements that keep one table.
 */
public final class CompiledStage
        implements Stage
{
    private final RuleKind kind;
    private final Plan operator;
    private final StageRule rule;
    private final Layout layout;
    private final Plan definition;
    private final Meanings meanings;
    private final StoredStage stored;
    private final Set<Input> inputs;
    private final boolean readsDate;
    // No valid plan, but one in which the columns that an operator passes on lead to their origin
    private final Supplier<Plan> withoutState;

    /**
     * @param meanings has been asked about the definition, and so is only read from now on
     */
    CompiledStage(RuleKind kind, Plan operator, StageRule rule, Layout layout, Plan definition, Meanings meanings, StoredStage stored)
    {
        this.kind = requireNonNull(kind, "kind is null");
        this.operator = requireNonNull(operator, "operator is null");
        this.rule = requireNonNull(rule, "rule is null");
        this.layout = requireNonNull(layout, "layout is null");
        this.definition = requireNonNull(definition, "definition is null");
        this.meanings = requireNonNull(meanings, "meanings is null");
        this.stored = requireNonNull(stored, "stored is null");
        this.inputs = inputsOf(operator);
        this.readsDate = Clock.useOutsideFilters(definition) != ClockUse.NONE;
        this.withoutState = Suppliers.memoize(() -> rewriteBottomUp(definition, node -> Operators.isStateful(node) ? node.children().getFirst() : node));
    }

    /**
     * The rows of the table, over the stage's inputs.
     */
    public Plan definition()
    {
        return definition;
    }

    public boolean isRepeatable()
    {
        return kind.isRepeatable(operator);
    }

    public boolean canConvert(StoredStage origin)
    {
        return conversion(origin).isPossible();
    }

    Plan operator()
    {
        return operator;
    }

    StageRule rule()
    {
        return rule;
    }

    Layout layout()
    {
        return layout;
    }

    @Override
    public String name()
    {
        return layout.stage();
    }

    @Override
    public List<Field> fields()
    {
        return layout.fields();
    }

    @Override
    public StoredStage stored()
    {
        return stored;
    }

    @Override
    public Set<Input> inputs()
    {
        return inputs;
    }

    @Override
    public OptionalLong distinctValues(Inputs inputs, String field)
    {
        return Origin.of(withoutState.get(), layout.columnOf(field).name())
                .filter(origin -> !(origin.input() instanceof Input.External))
                .map(origin -> inputs.distinctValues(origin.input(), origin.field()))
                .orElse(OptionalLong.empty());
    }

    @Override
    public List<String> operators()
    {
        return nodesOf(operator).stream().map(Operators::name).distinct().collect(toImmutableList());
    }

    @Override
    public List<String> rules()
    {
        Stream<String> deltaRules = nodesOf(operator).stream().flatMap(node -> Operators.deltaRule(node).stream());
        return Stream.concat(Stream.of(rule.name()), deltaRules).distinct().collect(toImmutableList());
    }

    @Override
    public StageStatement rebuild(Inputs inputs, Version version)
    {
        return statement(at(version, derivation(inputs).versions().whole(definition, version), inputs), inputs, ImmutableMap.of());
    }

    @Override
    public StageStatement convert(Inputs inputs, StoredStage origin, Version version)
    {
        if (version == Version.CURRENT && isOutdated(inputs)) {
            return rebuild(inputs, version);
        }
        Conversion conversion = conversion(origin);
        Derivation derivation = derivation(inputs);
        Optional<Plan> changes = version == Version.CURRENT ? rule.writes(derivation, layout) : Optional.empty();
        return changes
                .map(writes -> statement(conversion.under(Conversion.applied(writes, layout), layout), inputs, sessionProperties(derivation)))
                .orElseGet(() -> statement(at(version, conversion.rows(layout.columns(), ImmutableMap.of()).orElseThrow(), inputs), inputs, ImmutableMap.of()));
    }

    @Override
    public StageStatement recompute(Inputs inputs)
    {
        Plan rows = derivation(inputs).versions().whole(rule.definition(), Version.CURRENT);
        return statement(RowDiff.between(rows, layout.stored(layout.columns()), layout), inputs, ImmutableMap.of());
    }

    @Override
    public boolean isOutdated(Inputs inputs)
    {
        return readsDate && !inputs.clock(Version.PREVIOUS).toLocalDate().equals(inputs.clock(Version.CURRENT).toLocalDate());
    }

    @Override
    public Optional<StageStatement> update(Inputs inputs)
    {
        return update(inputs, ImmutableList.of());
    }

    @Override
    public Optional<StageStatement> update(Inputs inputs, List<Stage> readers)
    {
        if (isOutdated(inputs)) {
            return Optional.of(recompute(inputs));
        }
        return Narrowings.offer(surveyor -> update(inputs, readers, surveyor), survey -> print(survey, ImmutableList.of("value"), inputs));
    }

    private Optional<StageStatement> update(Inputs inputs, List<Stage> readers, Surveyor surveyor)
    {
        Derivation derivation = new Derivation(inputs, new Leaves.Tables(inputs, true), surveyor);
        return noticedWrites(inputs, derivation, readers)
                .or(() -> rule instanceof StreamingRule streaming ? streaming.limitedWrites(derivation, layout) : rule.writes(derivation, layout))
                .map(writes -> statement(writes, inputs, sessionProperties(derivation)));
    }

    private Optional<Plan> noticedWrites(Inputs inputs, Derivation derivation, List<Stage> readers)
    {
        if (readers.isEmpty() || !readers.stream().allMatch(CompiledStage.class::isInstance)) {
            return Optional.empty();
        }
        Input stage = new Input.State(name());
        List<Reading> readings = Readings.of(stage, Lists.transform(readers, CompiledStage.class::cast), new Partners(stage, operator, inputs, derivation));
        return new NoticedWrites(layout, rule.keys(layout), readings).of(rule, derivation);
    }

    @Override
    public boolean streamsEveryRow(Inputs inputs)
    {
        return kind == RuleKind.APPLY_DELTA && GroupReplacement.keys(definition, derivation(inputs).estimates()).isEmpty();
    }

    @Override
    public Optional<StageStatement> streamedUpdate(Inputs inputs)
    {
        if (!(rule instanceof StreamingRule streaming) || isOutdated(inputs)) {
            return update(inputs);
        }
        Derivation derivation = derivation(inputs);
        return streaming.streamedWrites(derivation, layout)
                .map(writes -> statement(writes, inputs, UpdateSessions.streamingPropertiesFor(operator, derivation)));
    }

    @Override
    public Optional<StageEstimate> estimate(Inputs inputs, Map<Input, ChangeSize> sizes)
    {
        return kind == RuleKind.MIRROR ? Optional.empty() : Optional.of(new StageCosts(kind, operator, layout, inputs, sizes).estimate());
    }

    @Override
    public Optional<ChangeSurvey> survey(Inputs inputs)
    {
        return Surveys.of(operator, Operators.keysOf(operator), inputs);
    }

    private Conversion conversion(StoredStage origin)
    {
        return new Conversion(definition, meanings, origin, new Input.State(name()));
    }

    private Map<String, String> sessionProperties(Derivation derivation)
    {
        return rule.readsEverything() ? ImmutableMap.of() : UpdateSessions.propertiesFor(operator, derivation);
    }

    private StageStatement statement(Plan rows, Inputs inputs, Map<String, String> sessionProperties)
    {
        List<String> columns = concat(layout.fieldNames(), ImmutableList.of(Inputs.COPIES, Inputs.STORED_ROW, Inputs.FLAGS)).subList(0, rows.outputs().size());
        return new StageStatement(print(rows, columns, inputs), columns, sessionProperties);
    }

    private Query print(Plan rows, List<String> columns, Inputs inputs)
    {
        return PlanPrinter.print(SlidingFrames.withQuickExtremes(at(Version.CURRENT, rows, inputs)), columns, inputs::read);
    }

    private Plan at(Version version, Plan rows, Inputs inputs)
    {
        return readsDate ? Clock.at(rows, () -> inputs.clock(version)) : rows;
    }

    private static Derivation derivation(Inputs inputs)
    {
        return new Derivation(inputs, new Leaves.Tables(inputs));
    }
}
