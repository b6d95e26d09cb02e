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
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Estimates;
import io.openivm.rules.derive.Probe;
import io.openivm.rules.derive.StreamedDeltas;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.inputsOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.nulls;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.nullOf;

/**
 * Updates the rows of a stateless plan without matching them one by one. For any of its columns, with {@code K} their values in {@code ΔR}:
 * <pre>
 * R' = R - R ⋉ K + R' ⋉ K
 * </pre>
 * Only {@code K} is held, so the columns are those that one changed input gives: their values are no more than its changed rows.
 */
final class GroupReplacement
{
    private GroupReplacement() {}

    static Optional<Plan> writes(Plan definition, Derivation derivation, Layout layout)
    {
        Plan operator = layout.of(definition);
        StreamedDeltas streamed = new StreamedDeltas(derivation);
        return streamed.delta(operator).map(delta -> {
            List<Column> keys = keys(operator, derivation.estimates());
            Plan added = streamed.rows(operator, CURRENT);
            Plan removed = layout.stored(keys);
            if (!keys.isEmpty()) {
                Assignment group = Assignment.of("group", SqlType.VARBINARY, identityOf(refs(keys)));
                Plan groups = new Plan.Shared("groups", new Plan.Aggregate(extend(delta.plan(), group), ImmutableList.of(group.column()), ImmutableList.of()));
                List<Expression> inGroup = ImmutableList.of(equal(group.expression(), group.column().ref()));
                added = new Probe(added, inGroup).join(groups);
                removed = new Probe(removed, inGroup).join(groups);
            }
            return unionAll(ImmutableList.of(
                    write(added, identities(layout.columns()), 1, nullOf(SqlType.BIGINT), layout),
                    write(removed, nulls(layout.columns()), 0, layout.storedRow().ref(), layout)));
        });
    }

    // With several changed inputs there are none, and all rows are one group
    static List<Column> keys(Plan operator, Estimates estimates)
    {
        Set<Input> changed = nodesOf(operator).stream()
                .filter(node -> node instanceof Plan.Scan && estimates.changedRows(node) > 0)
                .flatMap(scan -> inputsOf(scan).stream())
                .collect(toImmutableSet());
        return operator.outputs().stream()
                .filter(column -> Origin.of(operator, column.name()).filter(origin -> changed.equals(ImmutableSet.of(origin.input()))).isPresent())
                .collect(toImmutableList());
    }

    private static Plan write(Plan rows, List<Assignment> values, long copies, Expression storedRow, Layout layout)
    {
        List<Assignment> effect = ImmutableList.of(new Assignment(layout.copies(), bigint(copies)), new Assignment(layout.storedRow(), storedRow));
        return new Plan.Project(rows, concat(values, effect));
    }
}
