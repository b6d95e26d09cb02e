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
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Equality;
import io.openivm.rules.analysis.Nullability;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.filter;
import static io.openivm.rules.tree.Plans.namesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.identityOf;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.isNull;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.string;
import static java.util.Objects.requireNonNull;

/**
 * Finds the rows of a large plan that match a few others. Pruning is left to Trino's dynamic filters, which see
 * values after masks and need {@code =} on a stored column; whether they arrive never changes a result.
 */
public final class Lookups
{
    // Reading this much costs less than the plan fragments that would avoid it
    static final long SMALL_ROWS = 1_000;
    private static final int MAX_PRUNING_KEYS = 2;
    // Keys that are compared one by one take longer to plan, and less time for each row
    private static final int MAX_SEPARATE_KEYS = 3;
    private static final long MANY_ROWS = 5_000_000;
    // A range doubles the plan
    private static final int MAX_SCANS_IN_RANGE = 3;
    private static final List<String> PRUNING_TYPES = ImmutableList.of(
            "bigint", "integer", "date", "timestamp", "varchar", "uuid", "decimal", "char", "smallint", "tinyint");

    private final Leaves leaves;
    private final Versions versions;
    private final Estimates estimates;
    private final Surveyor surveyor;

    Lookups(Leaves leaves, Versions versions, Estimates estimates, Surveyor surveyor)
    {
        this.leaves = requireNonNull(leaves, "leaves is null");
        this.surveyor = requireNonNull(surveyor, "surveyor is null");
        this.versions = requireNonNull(versions, "versions is null");
        this.estimates = requireNonNull(estimates, "estimates is null");
    }

    /**
     * The rows that satisfy the conjuncts with some row of the small plan.
     */
    public Probe matching(Plan large, Version version, List<Expression> conjuncts, Plan small)
    {
        return byStoredKeys(large, version, estimates.rows(large) <= SMALL_ROWS ? conjuncts : Inverses.withImplied(large, conjuncts, small), small);
    }

    /**
     * The same, where the rows may have more columns, of any type. That lets more of the computed keys prune.
     */
    Probe matchingWithSources(Plan large, Version version, List<Expression> conjuncts, Plan small)
    {
        Function<Plan, Probe> lookup = rows -> matching(rows, version, conjuncts, small);
        return Equality.between(conjuncts, large, small).stream()
                .flatMap(key -> period(large, key.left()).map(period -> period.narrow(key.right(), false, lookup)).stream())
                .findFirst()
                .or(() -> Inverses.solve(large, conjuncts, small)
                        .filter(_ -> estimates.rows(large) > SMALL_ROWS)
                        .map(solved -> byStoredKeys(solved.rows(), version, solved.conjuncts(), small)))
                .orElseGet(() -> lookup.apply(large));
    }

    private Probe byStoredKeys(Plan large, Version version, List<Expression> conjuncts, Plan small)
    {
        Set<String> keys = Equality.keysOf(large, conjuncts, small);
        if (keys.stream().anyMatch(key -> Origin.of(large, key).isPresent())) {
            return new Probe(versions.reducible(large, version, keys), conjuncts);
        }
        return withStartupFilter(large, version, conjuncts, TRUE, small);
    }

    /**
     * The rows that belong to one of the groups, NULL keys included, for those groups that satisfy the condition.
     */
    public Probe inGroups(Plan large, Version version, List<Column> keys, Plan groups, List<Column> groupKeys, Expression condition)
    {
        List<Column> fields = keys.stream().filter(key -> ComputedKey.of(large, key.ref()).filter(ComputedKey::isFieldOfStruct).isPresent()).toList();
        return inGroups(large, version, keys, pruningKeys(concat(storedKeys(large, keys), fields)), new Groups(groups, groupKeys, condition));
    }

    /**
     * @param pruning those of the keys to prune by, besides a period
     */
    Probe inGroups(Plan large, Version version, List<Column> keys, List<Column> pruning, Groups groups)
    {
        if (!keys.isEmpty() && pruning.containsAll(keys) && equalityFinds(large, version, keys)) {
            return byEquality(large, version, keys, keys, groups, ImmutableList.of());
        }
        int together = keys.size() <= MAX_SEPARATE_KEYS && estimates.rows(large) > MANY_ROWS ? 1 : Math.max(1, keys.size());
        List<Expression> exact = zip(Lists.partition(refs(keys), together), Lists.partition(refs(groups.keys()), together), Sql::sameGroup);
        Function<Plan, Probe> lookup = rows -> pruned(rows, version, keys, pruning, groups, exact);
        for (int i = 0; i < keys.size(); i++) {
            Optional<Period> period = period(large, keys.get(i).ref());
            if (period.isPresent()) {
                return inPeriods(period.orElseThrow(), onlyIf(groups.condition(), groups.keys().get(i).ref()), groups.rows(), lookup);
            }
        }
        return lookup.apply(large);
    }

    // A dynamic filter gives one range, from the first period to the last. Periods that are known beforehand give one each
    private Probe inPeriods(Period period, Expression value, Plan groups, Function<Plan, Probe> lookup)
    {
        return Optional.of(period)
                .filter(_ -> estimates.isWorthSurveying(period))
                .flatMap(_ -> surveyor.valuesOf(period.survey(value, groups)))
                .map(firstDays -> lookup.apply(period.rowsIn(firstDays)))
                .orElseGet(() -> period.narrow(value, true, lookup));
    }

    /**
     * Whether a lookup skips files by the key, though it is computed.
     */
    public static boolean prunesAsComputed(Plan plan, Expression key)
    {
        return ComputedKey.of(plan, key).filter(computed -> computed.isFieldOfStruct() || Period.of(computed).isPresent()).isPresent();
    }

    /**
     * Whether the conjuncts may let a lookup from the small plan skip some of the large one.
     */
    public static boolean prunes(Plan large, List<Expression> conjuncts, Plan small)
    {
        return Equality.keysOf(large, conjuncts, small).stream().anyMatch(key -> Origin.of(large, key).isPresent())
                || Equality.between(conjuncts, large, small).stream().anyMatch(key -> prunesAsComputed(large, key.left()))
                || Inverses.solve(large, conjuncts, small).isPresent();
    }

    private Optional<Period> period(Plan large, Expression key)
    {
        if (estimates.rows(large) <= SMALL_ROWS || nodesOf(large).stream().filter(Plan.Scan.class::isInstance).count() > MAX_SCANS_IN_RANGE) {
            return Optional.empty();
        }
        return ComputedKey.of(large, key).flatMap(Period::of);
    }

    /**
     * The rows that cannot be told apart from one of the given rows that satisfies the condition.
     */
    public Probe identicalTo(Plan large, Version version, List<Column> columns, Plan rows, List<Column> rowColumns, Expression condition)
    {
        return identicalTo(large, version, columns, pruningKeys(storedKeys(large, columns)), rows, rowColumns, condition);
    }

    /**
     * @param keys those of the columns to prune by
     */
    public Probe identicalTo(Plan large, Version version, List<Column> columns, List<Column> keys, Plan rows, List<Column> rowColumns, Expression condition)
    {
        List<Expression> exact = ImmutableList.of(equal(identityOf(refs(columns)), identityOf(refs(rowColumns))));
        return pruned(large, version, columns, keys, new Groups(rows, rowColumns, condition), exact);
    }

    /**
     * The keys whose type prunes files, the likeliest to be selective first.
     */
    public static List<Column> pruningKeys(List<Column> keys)
    {
        return keys.stream()
                .filter(Lookups::canPruneBy)
                .sorted(Comparator.comparingInt(key -> Math.max(1, PRUNING_TYPES.indexOf(key.type().baseName()))))
                .limit(MAX_PRUNING_KEYS)
                .collect(toImmutableList());
    }

    static boolean canPruneBy(Column key)
    {
        return PRUNING_TYPES.contains(key.type().baseName());
    }

    /**
     * The keys that are stored as they are, and whose NULLs are the stored ones.
     */
    public static List<Column> storedKeys(Plan plan, List<Column> keys)
    {
        return keys.stream()
                .filter(key -> Origin.of(plan, key.name()).filter(origin -> !origin.padded()).isPresent())
                .collect(toImmutableList());
    }

    /**
     * Equality prunes but loses NULL. So each key is matched through a stand-in that is the key itself in a branch of the
     * rows that have all keys, and a constant in a branch for its NULLs, which file statistics prune.
     */
    private Probe pruned(Plan large, Version version, List<Column> columns, List<Column> keys, Groups small, List<Expression> exact)
    {
        if (keys.isEmpty() || estimates.rows(large) <= SMALL_ROWS) {
            return withStartupFilter(large, version, exact, small.condition(), small.rows());
        }
        if (equalityFinds(large, version, keys)) {
            return byEquality(large, version, columns, keys, small, exact);
        }

        List<Column> standIns = copiesOf(keys);
        Plan complete = filter(versions.reducible(large, version, namesOf(keys)), keys.stream().map(key -> isNotNull(key.ref())).collect(toImmutableList()));
        List<Plan> branches = Lists.newArrayList(extend(complete, assign(standIns, refs(keys))));
        Set<String> present = new HashSet<>(Nullability.neverNull(large));
        List<Expression> earlierKeysPresent = new ArrayList<>();
        for (Column key : keys) {
            if (!present.contains(key.name())) {
                Plan incomplete = filter(withNullKey(large, version, key), append(earlierKeysPresent, isNull(key.ref())));
                // NULLs may be most of the rows, as under an outer join, so the keys that the branch has still prune
                List<Expression> values = keys.stream()
                        .map(other -> present.contains(other.name()) ? other.ref() : orStandIn(other))
                        .collect(toImmutableList());
                branches.add(extend(incomplete, assign(standIns, values)));
                earlierKeysPresent.add(isNotNull(key.ref()));
                present.add(key.name());
            }
        }

        List<Expression> conjuncts = new ArrayList<>(exact);
        for (int i = 0; i < keys.size(); i++) {
            conjuncts.add(equal(standIns.get(i).ref(), onlyIf(small.condition(), orStandIn(small.keys().get(columns.indexOf(keys.get(i)))))));
        }
        return new Probe(unionAll(branches), conjuncts);
    }

    // Most stages have no NULL in their keys, and the branches for those are a good part of what Trino has to plan
    private boolean equalityFinds(Plan large, Version version, List<Column> keys)
    {
        return large instanceof Plan.Scan scan
                && estimates.rows(scan) > SMALL_ROWS
                && keys.stream().allMatch(key -> key.type().groupsExactly() && leaves.hasNoNulls(scan, version, key));
    }

    private Probe byEquality(Plan large, Version version, List<Column> columns, List<Column> keys, Groups small, List<Expression> others)
    {
        List<Expression> equalities = keys.stream()
                .map(key -> equal(key.ref(), onlyIf(small.condition(), small.keys().get(columns.indexOf(key)).ref())))
                .collect(toImmutableList());
        return new Probe(versions.reducible(large, version, namesOf(keys)), concat(others, equalities));
    }

    // Binding a column that no outer join pads only decides the join order. Some branch of a union may pad it.
    private Plan withNullKey(Plan large, Version version, Column key)
    {
        boolean hasUnion = nodesOf(large).stream().anyMatch(Plan.UnionAll.class::isInstance);
        return versions.reducible(large, version, hasUnion ? ImmutableSet.of() : ImmutableSet.of(key.name()));
    }

    private static Expression orStandIn(Column key)
    {
        Expression constant = switch (key.type().baseName()) {
            case "date", "timestamp" -> string("1970-01-01");
            case "varchar", "char" -> string("");
            case "uuid" -> string("00000000-0000-0000-0000-000000000000");
            default -> number(0);
        };
        return coalesce(key.ref(), cast(constant, key.type()));
    }

    /**
     * With no key to prune by, the join is also on the scans' hidden weight, so that they read nothing if the small side is empty.
     */
    private Probe withStartupFilter(Plan large, Version version, List<Expression> conjuncts, Expression condition, Plan small)
    {
        if (estimates.rows(large) <= SMALL_ROWS) {
            return new Probe(versions.reducible(large, version, ImmutableSet.of()), concat(conjuncts, Expressions.conjuncts(condition)));
        }
        Column startup = Column.create("startup", SqlType.BIGINT);
        return new Probe(
                versions.reducible(StartupFilters.expose(large, startup, estimates), version, ImmutableSet.of(startup.name())),
                append(conjuncts, equal(startup.ref(), StartupFilters.open(condition, small))));
    }
}
