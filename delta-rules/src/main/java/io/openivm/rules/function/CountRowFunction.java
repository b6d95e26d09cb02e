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
package io.openivm.rules.function;

import com.google.common.cache.CacheBuilder;
import io.openivm.rules.spi.MaintenancePlan;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlType;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

import static io.trino.spi.StandardErrorCode.GENERIC_USER_ERROR;

/**
 * Counts the rows that pass one place in a statement, over all its tasks on this node, and fails the statement once they are too many.
 * A window function could count them only by gathering them in one task, behind buffers that would be full by then.
 */
@ScalarFunction(value = "$ivm_count_row", hidden = true, deterministic = false)
public final class CountRowFunction
{
    private static final int MAX_COUNTS = 10_000;
    // To lose a count costs memory, never rows
    private static final Map<Place, AtomicLong> COUNTS = CacheBuilder.newBuilder().maximumSize(MAX_COUNTS).<Place, AtomicLong>build().asMap();

    private record Place(String queryId, long number) {}

    private Place lastPlace;
    private AtomicLong count;

    @SqlType("boolean")
    public boolean countRow(ConnectorSession session, @SqlType("bigint") long number, @SqlType("bigint") long limit)
    {
        Place place = new Place(session.getQueryId(), number);
        if (!place.equals(lastPlace)) {
            lastPlace = place;
            count = COUNTS.computeIfAbsent(place, _ -> new AtomicLong());
        }
        if (count.incrementAndGet() > limit) {
            throw new TrinoException(GENERIC_USER_ERROR, MaintenancePlan.TOO_MANY_ROWS);
        }
        return true;
    }
}
