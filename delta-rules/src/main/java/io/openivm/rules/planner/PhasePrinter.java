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

import io.openivm.rules.spi.StateChoice;
import io.openivm.rules.stage.CompiledStage;
import io.openivm.rules.tree.BoundQuery;

import java.util.List;

import static io.openivm.rules.tree.Plans.identities;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * The result of each pass, for people to read.
 */
final class PhasePrinter
{
    private static final int SIGNATURE_LENGTH = 12;

    private PhasePrinter() {}

    static String print(List<StateChoice> choices, BoundQuery query, StatePlan state, RulePlan rules, StageGraph graph)
    {
        TreePrinter text = new TreePrinter();
        text.line(0, "Logical plan");
        text.output(1, identities(query.plan().outputs()), query.names());
        text.tree(2, query.plan());

        if (!choices.isEmpty()) {
            text.line(0, "Choices");
            choices.forEach(choice -> text.line(1, choice.describe()));
        }

        text.line(0, "Stored operators");
        for (StoredOperator stored : state.operators()) {
            text.line(1, stored.id());
            text.output(2, stored.visible(), stored.names());
            text.tree(3, stored.operator());
        }

        text.line(0, "Rules");
        rules.entries().forEach(entry -> text.line(1, entry.stored().id() + ": " + entry.rule().name().toLowerCase(ENGLISH).replace('_', ' ')));

        text.line(0, "Stages");
        for (CompiledStage stage : graph.stages()) {
            text.line(1, stage.name());
            text.line(2, "signature: " + stage.stored().signature().substring(0, SIGNATURE_LENGTH));
            text.line(2, "rules: " + String.join(", ", stage.rules()));
            text.line(2, "fields: " + stage.fields().stream().map(field -> field.name() + " " + field.type()).collect(joining(", ")));
            text.line(2, "looked up by: " + (stage.stored().lookupFields().isEmpty() ? "nothing" : String.join(", ", stage.stored().lookupFields())));
            text.line(2, "reads: " + stage.inputs().stream().map(TreePrinter::nameOf).collect(joining(", ")));
        }
        return text.toString();
    }
}
