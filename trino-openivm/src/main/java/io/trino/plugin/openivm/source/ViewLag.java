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
package io.trino.plugin.openivm.source;

import com.google.common.collect.Comparators;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.MaterializedViewFreshness.Freshness;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

public final class ViewLag
{
    private ViewLag() {}

    /**
     * For how long the stored rows have been, or may have been, out of date. Empty for a view without any.
     */
    public static Optional<Duration> of(MaterializedViewFreshness freshness, Instant now)
    {
        if (freshness.getFreshness() == Freshness.FRESH) {
            return Optional.of(Duration.ZERO);
        }
        return freshness.getLastKnownFreshTime().map(time -> Comparators.max(Duration.between(time, now), Duration.ZERO));
    }
}
