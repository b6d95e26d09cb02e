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
package io.openivm.rules.cost;

import io.openivm.rules.analysis.Origin;
import io.openivm.rules.derive.ComputedKey;
import io.openivm.rules.derive.Period;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Spread;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.Optional;

import static java.util.Comparator.comparingInt;

/**
 * A key that is a stored date, or a period of a stored time.
 *
 * @param value the key, over the column that reads the origin
 * @param days how long one of its values lasts
 */
public record TimeKey(Column key, Origin origin, Column time, Expression value, int days)
{
    // Reading this many rows takes as long as one more statement, and then some
    private static final long MIN_SURVEYED_ROWS = 3_000_000;
    private static final int MIN_SURVEYED_PERIODS = 4;

    /**
     * The spread of a change, if so much lies between its first period and its last that a lookup should tell them apart.
     */
    public static Optional<Spread> widelyChanged(Origin time, int daysPerPeriod, Inputs inputs)
    {
        long rows = time.input() instanceof Input.External ? 0 : inputs.rows(time.input());
        if (rows < MIN_SURVEYED_ROWS) {
            return Optional.empty();
        }
        return inputs.spread(time.input(), time.field())
                .filter(spread -> spread.days() >= MIN_SURVEYED_PERIODS * daysPerPeriod && spread.share() * rows >= MIN_SURVEYED_ROWS);
    }

    public static Optional<TimeKey> among(List<Column> keys, Plan plan)
    {
        return keys.stream().flatMap(key -> of(key, plan).stream()).min(comparingInt(TimeKey::days));
    }

    public static Optional<TimeKey> of(Column key, Plan plan)
    {
        Optional<Origin> stored = Origin.of(plan, key.name());
        if (stored.isPresent()) {
            return stored.filter(_ -> key.type().isOneOf("date")).map(origin -> new TimeKey(key, origin, key, key.ref(), 1));
        }
        return ComputedKey.of(plan, key.ref()).flatMap(computed -> Period.of(computed).flatMap(period -> Origin.of(computed.rows(), computed.source().name())
                .map(origin -> new TimeKey(key, origin, computed.source(), computed.value(), period.days()))));
    }

    public double periodsIn(Statistics.TimeSpan span)
    {
        return Math.max(1, span.days() / days * Period.perDay(value));
    }

    public boolean isComputed()
    {
        return !key.equals(time);
    }
}
