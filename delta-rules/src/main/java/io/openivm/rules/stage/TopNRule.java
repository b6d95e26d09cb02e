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
import com.google.common.collect.Lists;
import io.openivm.rules.derive.Delta;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Estimates;
import io.openivm.rules.derive.Lookups;
import io.openivm.rules.derive.RowIdentity;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.SortItem;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.assign;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.repeat;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Plans.unionAll;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.ascending;
import static io.openivm.rules.tree.Sql.atMost;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.ifElse;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.less;
import static io.openivm.rules.tree.Sql.not;
import static io.openivm.rules.tree.Sql.nullOf;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;
import static io.openivm.rules.tree.Sql.or;
import static io.openivm.rules.tree.Sql.over;
import static java.util.Objects.requireNonNull;

/**
 * The first rows of each partition, such as the latest row for each key. While no stored row is removed, the rest of the input cannot matter:
 * <pre>
 * top(R') = top(stored + rows added)
 * </pre>
 * Only a partition that loses a stored row is read again.
 */
final class TopNRule
        implements StageRule
{
    // Ranking this many stored rows again is quicker than planning how to avoid it
    private static final long SMALL_STAGE_ROWS = 500_000;
    private static final long SMALL_INPUT_ROWS = 10_000;
    private static final long MAX_REREAD_ROWS_PER_STORED_ROW = 8;
    private static final long MAX_RANKED_ROWS_PER_CHANGED_ROW = 8;

    private final Plan.TopN topN;
    private final boolean storesRank;
    private final Column oldRank = Column.create("old_rank", SqlType.BIGINT);
    private final Column lost = Column.create("lost", SqlType.BOOLEAN);
    private final Column reread = Column.create("reread", SqlType.BOOLEAN);

    TopNRule(Plan.TopN topN, boolean storesRank)
    {
        this.topN = requireNonNull(topN, "topN is null");
        this.storesRank = storesRank;
    }

    @Override
    public String name()
    {
        return "top-N, rereading partitions that lose a row";
    }

    @Override
    public Plan definition()
    {
        return topN;
    }

    @Override
    public List<Column> retained()
    {
        return storesRank ? topN.outputs() : topN.input().outputs();
    }

    @Override
    public List<Column> keys(Layout layout)
    {
        return topN.partition();
    }

    @Override
    public Optional<Plan> writes(Derivation derivation, Layout layout)
    {
        Estimates estimates = derivation.estimates();
        long rows = estimates.rows(topN.input());
        boolean isMuchChanged = rows > SMALL_INPUT_ROWS && estimates.changedRows(topN.input()) * MAX_RANKED_ROWS_PER_CHANGED_ROW >= rows;
        if ((topN.partition().isEmpty() || isMuchChanged) && isSmallStage(topN.input(), derivation)) {
            return new RecomputeRule(topN, ImmutableList.of(), ImmutableList.of()).writes(derivation, layout);
        }
        return derivation.delta(topN.input()).map(delta -> {
            if (!delta.appendOnly() && hasSmallPartitions(derivation, layout)) {
                return new RecomputeRule(topN, topN.partition(), topN.partition()).writes(delta, derivation, layout);
            }
            return RowDiff.of(oldAndNew(ranked(candidates(delta.cancelled().named("changes"), derivation, layout), layout), layout), layout);
        });
    }

    // Reading all affected partitions then costs less than finding out which of them lost a row
    private boolean hasSmallPartitions(Derivation derivation, Layout layout)
    {
        long storedRows = derivation.estimates().rows(layout.stored(retained()));
        return !Lookups.pruningKeys(Lookups.storedKeys(topN.input(), topN.partition())).isEmpty()
                && derivation.estimates().rows(topN.input()) <= Math.max(SMALL_INPUT_ROWS, storedRows * MAX_REREAD_ROWS_PER_STORED_ROW);
    }

    private static boolean isSmallStage(Plan input, Derivation derivation)
    {
        boolean readsOneStage = nodesOf(input).stream().allMatch(node -> switch (node) {
            case Plan.Project _, Plan.Filter _ -> true;
            case Plan.Scan scan -> scan.input() instanceof Input.State;
            default -> false;
        });
        return readsOneStage && derivation.estimates().rows(input) <= SMALL_STAGE_ROWS;
    }

    // The stored rows of the affected partitions, the added rows, and the top of each partition that lost a stored row
    private Plan candidates(Delta delta, Derivation derivation, Layout layout)
    {
        Lookups lookups = derivation.lookups();
        List<Column> columns = topN.input().outputs();
        Plan stored = layout.stored(retained());
        Plan affected = affected(delta, stored, lookups, layout);
        List<Column> groupKeys = affected.outputs().subList(0, topN.partition().size());

        Expression none = nullOf(SqlType.BIGINT);
        BiFunction<Plan, List<Expression>, Plan> tagged = (rows, tags) ->
                new Plan.Project(rows, concat(identities(columns), assign(ImmutableList.of(oldRank, layout.storedRow(), lost, reread), tags)));
        List<Plan> branches = new ArrayList<>();
        branches.add(tagged.apply(
                lookups.inGroups(stored, PREVIOUS, topN.partition(), affected, groupKeys, TRUE).join(affected),
                ImmutableList.of(storesRank ? topN.rank().ref() : none, layout.storedRow().ref(), lost.ref(), FALSE)));
        branches.add(tagged.apply(topN.withInput(repeat(delta.plan(), delta.weight().ref(), columns)), ImmutableList.of(none, none, FALSE, FALSE)));
        if (!delta.appendOnly()) {
            Plan input = lookups.inGroups(topN.input(), CURRENT, topN.partition(), affected, groupKeys, lost.ref()).join(affected);
            branches.add(tagged.apply(topN.withInput(select(input, columns)), ImmutableList.of(none, none, TRUE, TRUE)));
        }
        return unionAll(branches);
    }

    private Plan affected(Delta delta, Plan stored, Lookups lookups, Layout layout)
    {
        Delta changes = delta.detached();
        List<Column> columns = topN.input().outputs();
        List<Column> keys = Lists.transform(topN.partition(), key -> changes.columns().get(columns.indexOf(key)));
        if (delta.appendOnly()) {
            return RecomputeRule.affectedKeys(changes.plan(), keys, ImmutableList.of(new Assignment(lost, call("bool_or", FALSE))));
        }
        // The partition's keys go first, since they are what the stored files are sorted by
        List<Column> matched = Stream.concat(topN.partition().stream(), columns.stream()).distinct().collect(toImmutableList());
        List<Column> changed = Lists.transform(matched, column -> changes.columns().get(columns.indexOf(column)));
        Expression isRemoval = less(changes.weight().ref(), number(0));
        Plan removals = lookups.identicalTo(stored, PREVIOUS, matched, changes.plan(), changed, isRemoval).outerJoin(changes.plan());
        return RecomputeRule.affectedKeys(removals, keys, ImmutableList.of(new Assignment(lost, call("bool_or", isNotNull(layout.storedRow().ref())))));
    }

    // Ranks the rows that compete; the others get no rank
    private Plan ranked(Plan candidates, Layout layout)
    {
        Assignment partitionLost = Assignment.of("partition_lost", SqlType.BOOLEAN, over(call("bool_or", lost.ref()), refs(topN.partition())));
        Assignment competes = Assignment.of("competes", SqlType.BOOLEAN, or(reread.ref(), not(coalesce(partitionLost.column().ref(), FALSE))));
        Plan rows = extend(new Plan.Window(candidates, topN.partition(), ImmutableList.of(partitionLost)), competes);

        // Among ties a stored row wins, so that nothing is written for no reason
        List<SortItem> storedFirst = ImmutableList.of(ascending(oldRank.ref()), ascending(layout.storedRow().ref()));
        List<SortItem> order = topN.ranking() == Plan.TopN.Ranking.ROW_NUMBER ? concat(topN.order(), storedFirst) : topN.order();
        List<Column> partition = append(topN.partition(), competes.column());
        Assignment rank = new Assignment(topN.rank(), over(topN.ranking().function(), refs(partition), order, Optional.empty()));
        Assignment rankIfCompeting = new Assignment(topN.rank(), onlyIf(competes.column().ref(), topN.rank().ref()));
        return new Plan.Project(new Plan.Window(rows, partition, ImmutableList.of(rank)), append(identities(candidates.outputs()), rankIfCompeting));
    }

    private Plan oldAndNew(Plan ranked, Layout layout)
    {
        Column isNew = Column.create("is_new", SqlType.BOOLEAN);
        Expression storedRow = layout.storedRow().ref();
        Expression isInTop = atMost(topN.rank().ref(), number(topN.count()));
        Plan rows = new Plan.Filter(RowIdentity.twice(ranked, isNew), ifElse(isNew.ref(), isInTop, isNotNull(storedRow)));
        List<Assignment> either = ImmutableList.of(
                new Assignment(topN.rank(), ifElse(isNew.ref(), topN.rank().ref(), oldRank.ref())),
                new Assignment(layout.storedRow(), onlyIf(not(isNew.ref()), storedRow)));
        return layout.of(new Plan.Project(rows, concat(identities(topN.input().outputs()), either)), layout.storedRow());
    }
}
