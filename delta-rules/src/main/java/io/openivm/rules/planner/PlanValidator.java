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

import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.StoredStage;
import io.openivm.rules.stage.CompiledStage;
import io.openivm.rules.stage.Operators;
import io.openivm.rules.stage.RuleKind;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static com.google.common.base.Verify.verify;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.refs;

/**
 * What must hold of the result of each pass.
 */
final class PlanValidator
{
    private PlanValidator() {}

    static void checkLogical(BoundQuery query)
    {
        checkColumns(query.plan());
        verify(inputsOf(query.plan()).stream().noneMatch(Input.State.class::isInstance), "a query reads a stage");
    }

    static void checkState(StatePlan plan)
    {
        Map<Input, List<Field>> tables = new HashMap<>();
        for (StoredOperator stored : plan.operators()) {
            Plan operator = stored.operator();
            checkColumns(new Plan.Project(operator, stored.visible()));
            checkScans(stored.id(), operator, tables);
            List<Plan> nodes = nodesOf(operator);
            verify(nodes.stream().skip(1).noneMatch(Operators::isStateful), "%s has an operator with state below its own", stored.id());
            verify(nodes.stream().noneMatch(Plan.Shared.class::isInstance), "%s has a shared subplan", stored.id());
            boolean readsExternal = inputsOf(operator).stream().anyMatch(Input.External.class::isInstance);
            verify(!readsExternal || Operators.isExternal(operator), "%s reads an external table that is not mirrored", stored.id());

            List<Field> fields = Streams.zip(stored.names().stream(), stored.visible().stream(), (name, value) -> new Field(name, value.column().type()))
                    .toList();
            verify(tables.put(new Input.State(stored.id()), fields) == null, "%s is stored twice", stored.id());
        }
        verify(plan.operators().getLast().isView(), "the view is not the last to be stored");
    }

    static void checkRules(RulePlan plan)
    {
        for (RulePlan.Entry entry : plan.entries()) {
            verify(RuleKind.applicableTo(entry.stored().operator()).contains(entry.rule()), "%s cannot be kept by %s", entry.stored().id(), entry.rule());
        }
    }

    static void checkStages(StageGraph graph)
    {
        Map<Input, List<Field>> tables = new HashMap<>();
        Set<String> signatures = new HashSet<>();
        for (CompiledStage stage : graph.stages()) {
            StoredStage stored = stage.stored();
            checkColumns(stage.definition());
            checkScans(stage.name(), stage.definition(), tables);
            verify(stored.isView() || signatures.add(stored.signature()), "%s has the signature of another stage", stage.name());
            verify(stored.columns().size() == stage.fields().size(), "%s has two fields of one name", stage.name());
            verify(stored.columns().keySet().containsAll(stored.lookupFields()), "%s is looked up by a field that it lacks", stage.name());
            verify(tables.put(new Input.State(stage.name()), stage.fields()) == null, "two stages are called %s", stage.name());
        }
    }

    private static void checkColumns(Plan plan)
    {
        for (Plan node : nodesOf(plan)) {
            Set<String> available = namesOf(node.children().stream().flatMap(child -> child.outputs().stream()).toList());
            Set<String> missing = Sets.difference(Expressions.references(concat(node.expressions(), refs(Operators.keysOf(node)))), available);
            verify(missing.isEmpty(), "%s reads %s, which its inputs lack", Operators.name(node), missing);
            verify(namesOf(node.outputs()).size() == node.outputs().size(), "%s has an output twice", Operators.name(node));
        }
    }

    private static void checkScans(String reader, Plan plan, Map<Input, List<Field>> tables)
    {
        for (Plan node : nodesOf(plan)) {
            if (node instanceof Plan.Scan scan && scan.input() instanceof Input.State state) {
                verify(tables.containsKey(state), "%s reads %s, which does not come before it", reader, state.stage());
                scan.fields().forEach((column, field) ->
                        verify(tables.get(state).contains(new Field(field, column.type())), "%s reads %s, which %s lacks", reader, field, state.stage()));
            }
        }
    }
}
