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
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.or;
import static io.openivm.rules.tree.Sql.string;
import static java.util.Objects.requireNonNull;

/**
 * Narrows a lookup to a range of one column, for each row of the small side. A comparison prunes but loses NULL, and needs both
 * bounds. So the large side gets two stand-ins: the value itself, or for NULL and far values ones that lie in every range.
 * More rows than those in the range may pass.
 */
public final class KeyRange
{
    private record Limits(String least, String greatest) {}

    private static final Map<String, Limits> LIMITS = ImmutableMap.of(
            "bigint", new Limits(String.valueOf(Long.MIN_VALUE), String.valueOf(Long.MAX_VALUE)),
            "integer", new Limits(String.valueOf(Integer.MIN_VALUE), String.valueOf(Integer.MAX_VALUE)),
            "date", new Limits("0001-01-01", "9999-12-31"),
            "timestamp", new Limits("0001-01-01", "9999-12-31"));

    private final Column key;
    private final Expression least;
    private final Expression greatest;
    private final Assignment from;
    private final Assignment to;

    /**
     * @param from over the small side, like the upper bound. NULL is no bound
     */
    public KeyRange(Column key, Expression from, Expression to)
    {
        this.key = requireNonNull(key, "key is null");
        Limits limits = LIMITS.get(key.type().baseName());
        this.least = cast(string(limits.least()), key.type());
        this.greatest = cast(string(limits.greatest()), key.type());
        this.from = Assignment.of("from", key.type(), withinLimits(coalesce(from, least)));
        this.to = Assignment.of("to", key.type(), withinLimits(coalesce(to, greatest)));
    }

    public static boolean prunes(Plan large, Column key)
    {
        return LIMITS.containsKey(key.type().baseName()) && !key.type().isZoned() && !Lookups.storedKeys(large, ImmutableList.of(key)).isEmpty();
    }

    /**
     * The small side with its bounds as columns, which is what a dynamic filter is collected from.
     */
    public Plan withBounds(Plan small)
    {
        return extend(small, from, to);
    }

    /**
     * @param lookup finds rows in a plan that has the columns of the large one, and more
     */
    public Probe narrow(Plan large, Function<Plan, Probe> lookup)
    {
        List<Column> standIns = ImmutableList.of(key.copy(), key.copy());
        Plan near = new Plan.Filter(large, and(atMost(least, key.ref()), atMost(key.ref(), greatest)));
        Plan far = new Plan.Filter(large, or(isNull(key.ref()), less(key.ref(), least), greater(key.ref(), greatest)));
        Probe probe = lookup.apply(unionAll(ImmutableList.of(
                extend(near, assign(standIns, ImmutableList.of(key.ref(), key.ref()))),
                extend(far, assign(standIns, ImmutableList.of(greatest, least))))));
        Expression isNotBelow = atMost(from.column().ref(), standIns.getFirst().ref());
        List<Expression> inRange = ImmutableList.of(isNotBelow, atMost(standIns.getLast().ref(), to.column().ref()));
        return new Probe(probe.rows(), concat(probe.conjuncts(), inRange));
    }

    /**
     * For a small side that cannot be given its bounds as columns. Trino then moves them there.
     */
    Probe withInlineBounds(Probe narrowed)
    {
        return new Probe(narrowed.rows(), Expressions.substitute(narrowed.conjuncts(), ImmutableList.of(from, to)));
    }

    private Expression withinLimits(Expression bound)
    {
        return call("least", call("greatest", bound, least), greatest);
    }
}
