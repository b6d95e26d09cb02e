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
package io.openivm.rules.normalize;

import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.analysis.JoinGraph;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.withoutSelection;

/**
 * Merges nested inner joins into one, so that a delta can join its inputs in any order.
 */
public final class FlattenJoins
{
    private FlattenJoins() {}

    public static Plan rewrite(Plan plan)
    {
        if (!(plan instanceof Plan.InnerJoin join)) {
            return plan;
        }
        List<Plan> children = new ArrayList<>();
        List<Expression> conjuncts = new ArrayList<>();
        for (Plan child : join.children()) {
            if (withoutSelection(child) instanceof Plan.InnerJoin nested && !isFence(nested, join.conjuncts())) {
                children.addAll(nested.children());
                conjuncts.addAll(nested.conjuncts());
            }
            else {
                children.add(child);
            }
        }
        Plan flat = new Plan.InnerJoin(children, concat(conjuncts, join.conjuncts()));
        boolean distinctColumns = namesOf(flat.outputs()).size() == flat.outputs().size();
        return distinctColumns ? select(flat, join.outputs()) : join;
    }

    // A key that may fail must not see the rows that a nested join drops
    private static boolean isFence(Plan.InnerJoin nested, List<Expression> conjuncts)
    {
        Set<String> columns = namesOf(nested.outputs());
        boolean connected = new JoinGraph(nested).component(0, Integer.MAX_VALUE).size() == nested.children().size();
        return connected && conjuncts.stream()
                .filter(conjunct -> !columns.containsAll(Expressions.references(conjunct)))
                .flatMap(conjunct -> Equality.of(conjunct).stream())
                .flatMap(equality -> Stream.of(equality.left(), equality.right()))
                .anyMatch(key -> Fallibility.mayFail(key) && columns.containsAll(Expressions.references(key)));
    }
}
