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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Leaves;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Plan;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static java.util.Objects.requireNonNull;

/**
 * A rule and a layout, as the statements that keep one table.
 */
public final class CompiledStage
        implements Stage
{
    // Above this, changed rows are no longer copied to every worker
    private static final long MAX_BROADCAST_ROWS = 2_000_000;

    private final StageRule rule;
    private final Layout layout;
    private final Plan operator;
    private final Set<Input> inputs;

    CompiledStage(StageRule rule, Layout layout, Plan operator)
    {
        this.rule = requireNonNull(rule, "rule is null");
        this.layout = requireNonNull(layout, "layout is null");
        this.operator = requireNonNull(operator, "operator is null");
        this.inputs = inputsOf(operator);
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
    public List<String> lookupFields()
    {
        return Lookups.pruningKeys(rule.keys(layout)).stream().map(layout::fieldOf).collect(toImmutableList());
    }

    @Override
    public Set<Input> inputs()
    {
        return inputs;
    }

    @Override
    public List<String> operators()
    {
        return nodesOf(operator).stream().map(Operators::name).distinct().collect(toImmutableList());
    }

    @Override
    public List<String> rules()
    {
        return Stream.concat(Stream.of(rule.name()), nodesOf(operator).stream().flatMap(node -> Operators.deltaRule(node).stream())).distinct().collect(toImmutableList());
    }

    @Override
    public boolean rereadsKeys()
    {
        return rule.rereadsKeys() || nodesOf(operator).stream().anyMatch(node -> node instanceof Plan.OuterJoin || node instanceof Plan.MarkJoin);
    }

    @Override
    public StageStatement rebuild(Inputs inputs)
    {
        Plan rows = new Derivation(inputs, new Leaves.Tables(inputs)).versions().whole(layout.of(rule.definition()), Version.CURRENT);
        return statement(rows, inputs, ImmutableMap.of());
    }

    @Override
    public Optional<StageStatement> update(Inputs inputs)
    {
        Derivation derivation = new Derivation(inputs, new Leaves.Tables(inputs));
        return rule.writes(derivation, layout).map(writes -> statement(writes, inputs, rule.readsEverything() ? ImmutableMap.of() : ImmutableMap.of(
                "join_reordering_strategy", "NONE",
                "join_distribution_type", derivation.estimates().changedRows(operator) <= MAX_BROADCAST_ROWS ? "BROADCAST" : "PARTITIONED",
                "push_aggregation_through_outer_join", "false",
                "enable_dynamic_row_filtering", "false",
                // Trino holds no scan back for a dynamic filter that another branch of a union uses in the join's own task
                "use_table_scan_node_partitioning", String.valueOf(nodesOf(operator).stream().noneMatch(Plan.UnionAll.class::isInstance)),
                "collect_plan_statistics_for_all_queries", "false",
                "statistics_precalculation_for_pushdown_enabled", "false")));
    }

    private StageStatement statement(Plan rows, Inputs inputs, Map<String, String> sessionProperties)
    {
        List<String> columns = concat(layout.fieldNames(), ImmutableList.of(Inputs.COPIES, Inputs.STORED_ROW)).subList(0, rows.outputs().size());
        return new StageStatement(PlanPrinter.print(rows, columns, inputs::read), columns, sessionProperties);
    }

    /**
     * What the stored rows mean, whatever the stage is called.
     */
    public String meaning()
    {
        return layout.fields() + "\n" + SqlFormatter.formatSql(PlanPrinter.print(layout.of(rule.definition()), layout.fieldNames(), (input, _) -> placeholder(input)));
    }

    private static Relation placeholder(Input input)
    {
        List<String> parts = switch (input) {
            case Input.Source source -> ImmutableList.of(source.name().schema(), source.name().table(), "@" + source.ref().orElse(""));
            case Input.State state -> ImmutableList.of(state.stage());
            case Input.External _ -> throw new IllegalArgumentException("an external table is printed by its name");
        };
        return new Table(QualifiedName.of(Lists.transform(parts, part -> new Identifier(part, true))));
    }
}
