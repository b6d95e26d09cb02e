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
package io.openivm.rules.planner;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.signature.Meaning;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.stage.CompiledStage;
import io.openivm.rules.stage.Operators;
import io.openivm.rules.stage.StageDraft;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

/**
 * Decides on the table of each stored operator. Operators that mean the same share one, and one that an earlier plan
 * has stored keeps that table's names and order.
 */
final class LayOutTables
{
    static final int MAX_STAGES = 100;

    // A number or a date with this many values finds rows well enough, and keeps the order that they tend to arrive in
    private static final long SELECTIVE_VALUES = 100;

    /**
     * @param fields the table's name for each field that readers ask for
     */
    private record Placement(String stage, Map<String, String> fields) {}

    private final StoredPlan earlier;
    private final Statistics statistics;
    private final Function<CompiledStage, String> identity;
    private final Map<String, CompiledStage> stagesByIdentity = new LinkedHashMap<>();
    private final Map<Input, Placement> placements = new HashMap<>();
    private final Map<Input.State, Meaning> meanings = new HashMap<>();

    private LayOutTables(StoredPlan earlier, Statistics statistics, Function<CompiledStage, String> identity)
    {
        this.earlier = requireNonNull(earlier, "earlier is null");
        this.statistics = requireNonNull(statistics, "statistics is null");
        this.identity = requireNonNull(identity, "identity is null");
    }

    static StageGraph apply(RulePlan plan, StoredPlan earlier, Statistics statistics)
    {
        return apply(plan, earlier, statistics, stage -> stage.stored().signature());
    }

    /**
     * @param identity is the same for stages that are to share a table
     */
    static StageGraph apply(RulePlan plan, StoredPlan earlier, Statistics statistics, Function<CompiledStage, String> identity)
    {
        LayOutTables pass = new LayOutTables(earlier, statistics, identity);
        plan.entries().subList(0, plan.entries().size() - 1).forEach(pass::place);
        CompiledStage view = pass.layOut(pass.draft(plan.entries().getLast()), MaintenancePlan.VIEW_STAGE, ImmutableList.of());
        return new StageGraph(append(ImmutableList.copyOf(pass.stagesByIdentity.values()), view));
    }

    private void place(RulePlan.Entry entry)
    {
        StageDraft draft = draft(entry);
        CompiledStage candidate = layOut(draft, kindOf(entry) + "_" + (stagesByIdentity.size() + 1), entry.stored().readerKeys());
        CompiledStage stage = stagesByIdentity.computeIfAbsent(identity.apply(candidate), _ -> candidate);
        if (stagesByIdentity.size() >= MAX_STAGES) {
            throw new NotIncrementalException("The query needs more than %s stages. Split it into several materialized views".formatted(MAX_STAGES));
        }

        placements.put(new Input.State(entry.stored().id()), new Placement(stage.name(), matchFields(draft, stage.stored())));
        Meaning meaning = new Meaning(stage.stored().rows(), stage.stored().columns());
        meanings.put(new Input.State(stage.name()), stage.isRepeatable() ? meaning : meaning.ofOneEvaluation());
    }

    private StageDraft draft(RulePlan.Entry entry)
    {
        Plan operator = rewriteBottomUp(entry.stored().operator(), node -> {
            if (node instanceof Plan.Scan scan && placements.get(scan.input()) instanceof Placement placement) {
                Map<Column, String> fields = Maps.transformValues(scan.fields(), placement.fields()::get);
                return new Plan.Scan(new Input.State(placement.stage()), scan.version(), fields, scan.key());
            }
            return node;
        });
        return new StageDraft(entry.rule(), operator, entry.stored().visible(), entry.stored().names(), meanings::get);
    }

    private CompiledStage layOut(StageDraft draft, String name, List<String> readerKeys)
    {
        boolean isView = name.equals(MaintenancePlan.VIEW_STAGE);
        List<String> ownNames = ImmutableList.copyOf(draft.columns().keySet());
        String signature = draft.signature();
        return earlier.stages().stream()
                .filter(stored -> stored.signature().equals(signature) && stored.isView() == isView)
                // The view's fields have the names that its query gives them
                .filter(stored -> !isView || stored.columns().equals(draft.columns()))
                .findFirst()
                .map(stored -> draft.finish(name, ImmutableList.copyOf(matchFields(draft, stored).values()), stored.lookupFields()))
                .orElseGet(() -> draft.finish(name, ownNames, withReaderKeyFirst(readerKeys, lookupFields(draft))));
    }

    // For each field of the draft, in order, one of the table's that has the same values
    private static Map<String, String> matchFields(StageDraft draft, StoredStage table)
    {
        Map<String, String> own = draft.columns();
        if (own.equals(table.columns())) {
            return Maps.toMap(own.keySet(), field -> field);
        }
        ListMultimap<String, String> unmatched = Multimaps.invertFrom(Multimaps.forMap(table.columns()), ArrayListMultimap.create());
        return ImmutableMap.copyOf(Maps.transformValues(own, signature -> unmatched.get(signature).removeFirst()));
    }

    private static List<String> withReaderKeyFirst(List<String> readerKeys, List<String> own)
    {
        return Stream.concat(readerKeys.stream().limit(1), own.stream()).distinct().limit(Math.max(1, own.size())).collect(toImmutableList());
    }

    // A flag or a small code comes first by its type, but finds a row less well than a text key does
    private List<String> lookupFields(StageDraft draft)
    {
        List<String> byType = draft.defaultLookupFields();
        Map<String, Long> distinctValues = new LinkedHashMap<>();
        draft.otherLookupFields().forEach((field, origin) -> distinctValues(origin).ifPresent(values -> distinctValues.put(field, values)));
        if (byType.isEmpty() || !distinctValues.containsKey(byType.getFirst())) {
            return byType;
        }
        String best = Collections.max(distinctValues.keySet(), comparing(distinctValues::get));
        boolean isBetter = distinctValues.get(byType.getFirst()) < SELECTIVE_VALUES && distinctValues.get(best) >= SELECTIVE_VALUES * SELECTIVE_VALUES;
        return isBetter ? ImmutableList.of(best, byType.getFirst()) : byType;
    }

    private Optional<Long> distinctValues(Origin origin)
    {
        return origin.input() instanceof Input.Source source ? statistics.distinctValues(source, origin.field()) : Optional.empty();
    }

    private static String kindOf(RulePlan.Entry entry)
    {
        return switch (entry.rule()) {
            case MIRROR -> "mirror";
            case APPLY_DELTA -> "rows";
            case RUNNING_STATE, MERGED_SKETCHES, LOOKED_UP_VALUES, TOP_N, BOUNDED_WINDOW, RUNNING_WINDOW, RECOMPUTE_KEYS -> {
                yield Operators.name(entry.stored().operator()).replace(' ', '_');
            }
        };
    }
}
