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
package io.openivm.rules.derive;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.minus;
import static io.openivm.rules.tree.Sql.notEqual;
import static io.openivm.rules.tree.Sql.number;
import static java.util.Comparator.comparingDouble;

/**
 * {@code DISTINCT} without state: the copies of each changed row are counted in the input. With {@code n} of them there now,
 * and the weight {@code w} in {@code ΔR}, the row has the weight:
 * <pre>
 * [n > 0] - [n - w > 0]
 * </pre>
 * Its columns must have types that group exactly.
 */
final class DistinctRule
{
    private DistinctRule() {}

    static Delta apply(Plan.Aggregate distinct, Delta input, Derivation derivation)
    {
        List<Column> keys = distinct.keys();
        Delta changes = input.narrow(keys).consolidated().detached().named("changed_values");
        Groups changed = new Groups(changes.plan(), changes.columns(), TRUE);
        Probe probe = derivation.lookups().inGroups(distinct.input(), CURRENT, keys, keysToPruneBy(distinct, derivation.estimates()), changed);

        // An outer join would evaluate the change once, but its dynamic filter holds only a twentieth as many bytes of keys
        Column found = Column.create("found", SqlType.BIGINT);
        Plan matched = unionAll(ImmutableList.of(
                extend(select(probe.join(changes.plan()), changes.plan().outputs()), new Assignment(found, bigint(1))),
                extend(changes.plan(), new Assignment(found, bigint(0)))));
        return fromCopies(keys, changes, matched, call("sum", found.ref()));
    }

    /**
     * @param changes consolidated
     * @param matched has each of their rows at least once
     * @param count aggregates those to the row's copies in the current input
     */
    static Delta fromCopies(List<Column> keys, Delta changes, Plan matched, Expression count)
    {
        Assignment copies = Assignment.of("copies", SqlType.BIGINT, count);
        Plan counted = new Plan.Aggregate(matched, changes.plan().outputs(), ImmutableList.of(copies));

        Expression now = copies.column().ref();
        Assignment weight = new Assignment(Delta.newWeight(), minus(oneIfAny(now), oneIfAny(minus(now, changes.weight().ref()))));
        Plan rows = new Plan.Project(counted, append(assign(keys, refs(changes.columns())), weight));
        return new Delta(new Plan.Filter(rows, notEqual(weight.column().ref(), number(0))), changes.appendOnly(), Delta.Form.CONSOLIDATED);
    }

    // A time skips files, and the key with the most values skips rows
    private static List<Column> keysToPruneBy(Plan.Aggregate distinct, Estimates estimates)
    {
        List<Column> stored = Lookups.storedKeys(distinct.input(), distinct.keys()).stream().filter(Lookups::canPruneBy).toList();
        Optional<Column> time = stored.stream().filter(key -> key.type().isOneOf("date", "timestamp")).findFirst();
        Optional<Column> selective = stored.stream()
                .min(comparingDouble(key -> estimates.rowsPerKey(distinct.input(), ImmutableList.of(key)).orElse(Double.MAX_VALUE)));
        return Stream.concat(time.stream(), selective.stream()).distinct().toList();
    }

    private static Expression oneIfAny(Expression count)
    {
        return ifElse(greater(count, number(0)), bigint(1), bigint(0));
    }
}
