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
import com.google.common.collect.Streams;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.signature.Meaning;
import io.openivm.rules.signature.Meanings;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.tree.Plans.expressionsOf;
import static java.util.Objects.requireNonNull;

/**
 * An operator with its rule and the columns that they store, before the names and the order of its table are settled.
 */
public final class StageDraft
{
    private final RuleKind kind;
    private final Plan operator;
    private final StageRule rule;
    private final Layout layout;
    private final Meanings meanings;
    private final Plan definition;

    /**
     * @param visible what its readers see, in terms of the operator's outputs
     * @param stages what a reader sees in each stage before it
     */
    public StageDraft(RuleKind kind, Plan operator, List<Assignment> visible, List<String> names, Function<Input.State, Meaning> stages)
    {
        this.kind = requireNonNull(kind, "kind is null");
        this.operator = requireNonNull(operator, "operator is null");
        this.rule = kind.ruleFor(operator, Expressions.references(expressionsOf(visible)));
        Plan rows = rule.definition();
        this.layout = Layout.create(visible, names, rule.retained(), rows.outputs());
        this.meanings = new Meanings(stages);
        this.definition = layout.of(rows);
    }

    public String signature()
    {
        return meanings.of(definition).signature();
    }

    /**
     * The names that the fields would have by themselves, each with the signature of its values.
     */
    public Map<String, String> columns()
    {
        Meaning meaning = meanings.of(definition);
        return Streams.zip(layout.fieldNames().stream(), layout.columns().stream(), (field, column) -> Map.entry(field, meaning.of(column)))
                .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /**
     * The fields that the rule finds stored rows by, where nothing is known of their values.
     */
    public List<String> defaultLookupFields()
    {
        return Lists.transform(Lookups.pruningKeys(rule.keys(layout)), layout::fieldOf);
    }

    /**
     * The fields that it could use instead, each with the field of an input that it is a copy of.
     */
    public Map<String, Origin> otherLookupFields()
    {
        if (kind != RuleKind.APPLY_DELTA) {
            return ImmutableMap.of();
        }
        ImmutableMap.Builder<String, Origin> fields = ImmutableMap.builder();
        Streams.forEachPair(layout.fieldNames().stream(), layout.columns().stream(), (field, column) -> {
            if (!Lookups.pruningKeys(ImmutableList.of(column)).isEmpty()) {
                Origin.of(definition, column.name()).ifPresent(origin -> fields.put(field, origin));
            }
        });
        return fields.buildOrThrow();
    }

    /**
     * @param fieldNames in the order of {@link #columns}
     */
    public CompiledStage finish(String name, List<String> fieldNames, List<String> lookupFields)
    {
        Layout named = layout.named(name, fieldNames, lookupFields);
        Meaning meaning = meanings.of(definition);
        Map<String, String> columns = new LinkedHashMap<>();
        Streams.forEachPair(fieldNames.stream(), named.columns().stream(), (field, column) -> columns.put(field, meaning.of(column)));
        StoredStage stored = new StoredStage(name, meaning.signature(), meaning.rows(), columns, lookupFields);
        return new CompiledStage(kind, operator, rule, named, definition, meanings, stored);
    }
}
