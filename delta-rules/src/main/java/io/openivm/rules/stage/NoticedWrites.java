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

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableBiMap.toImmutableBiMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.identities;
import static io.openivm.rules.tree.Sql.and;
import static io.openivm.rules.tree.Sql.anyOf;
import static io.openivm.rules.tree.Sql.array;
import static io.openivm.rules.tree.Sql.greater;
import static io.openivm.rules.tree.Sql.isNotNull;
import static io.openivm.rules.tree.Sql.notEqual;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.or;
import static java.util.Objects.requireNonNull;

/**
 * Flags the writes that a later stage can notice. Most changes to an aggregation's groups make no difference to a {@code HAVING},
 * to an {@code ORDER BY ... LIMIT}, to their maximum, to a test for a key or to a selective join, and without a flagged row
 * the statements of those are spared.
 */
final class NoticedWrites
{
    private final Layout layout;
    private final Set<String> keyFields;
    private final List<Reading> readings;

    NoticedWrites(Layout layout, List<Column> keys, List<Reading> readings)
    {
        this.layout = requireNonNull(layout, "layout is null");
        this.keyFields = keys.stream().filter(key -> key.type().groupsExactly()).map(layout::fieldOf).collect(toImmutableSet());
        this.readings = ImmutableList.copyOf(readings);
    }

    /**
     * The rule's writes and their flags. Empty if a reader would notice each of them, or the rule cannot tell what they replace.
     */
    Optional<Plan> of(StageRule rule, Derivation derivation)
    {
        if (readings.isEmpty() || readings.stream().anyMatch(this::seesEveryWrite)) {
            return Optional.empty();
        }
        ImmutableBiMap<String, Column> replaced = readings.stream()
                .flatMap(reading -> reading.testedFields().stream())
                .distinct()
                .collect(toImmutableBiMap(field -> field, field -> layout.columnOf(field).copy()));
        return rule.replacingWrites(derivation, layout, replaced.inverse()).map(writes -> flagged(writes, replaced));
    }

    private Plan flagged(Plan writes, Map<String, Column> replaced)
    {
        Plan rows = writes;
        for (Cutoff cutoff : readings.stream().flatMap(reading -> reading.cutoffs().stream()).distinct().toList()) {
            rows = cutoff.addTo(rows);
        }
        Expression existed = isNotNull(layout.storedRow().ref());
        Expression exists = greater(layout.copies().ref(), number(0));
        List<Expression> noticed = new ArrayList<>();
        for (Reading reading : readings) {
            Expression before = reading.admits(existed, replaced::get);
            Expression after = reading.admits(exists, layout::columnOf);
            Expression differs = seesOnlyKeys(reading) ? notEqual(before, after) : or(before, after);
            Optional<Partner> partner = reading.bestPartner(keyFields);
            if (partner.isPresent()) {
                rows = partner.orElseThrow().addTo(rows, layout.columnOf(reading.scan().fields().get(partner.orElseThrow().column())));
                differs = and(differs, isNotNull(rows.outputs().getLast().ref()));
            }
            noticed.add(differs);
        }
        if (readings.stream().anyMatch(Reading::countsRows)) {
            noticed.add(notEqual(existed, exists));
        }
        List<Column> written = concat(layout.columns(), ImmutableList.of(layout.copies(), layout.storedRow()));
        Assignment flags = Assignment.of("flags", SqlType.arrayOf(SqlType.BOOLEAN), array(ImmutableList.of(anyOf(noticed))));
        return new Plan.Project(rows, append(identities(written), flags));
    }

    private boolean seesEveryWrite(Reading reading)
    {
        return reading.conjuncts().isEmpty() && !seesOnlyKeys(reading) && reading.bestPartner(keyFields).isEmpty();
    }

    private boolean seesOnlyKeys(Reading reading)
    {
        return keyFields.containsAll(reading.scan().fields().values());
    }
}
