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
package io.trino.plugin.openivm.client;

import io.trino.client.QueryStatusInfo;
import io.trino.client.StatementStats;

import java.time.Duration;
import java.util.OptionalDouble;

/**
 * A statement's statistics, by Trino's own count.
 */
public record StatementProgress(String queryId, Duration elapsed, Duration cpu, long inputRows, long inputBytes, OptionalDouble percentage)
{
    static StatementProgress of(QueryStatusInfo status)
    {
        StatementStats stats = status.getStats();
        return new StatementProgress(
                status.getId(),
                Duration.ofMillis(stats.getElapsedTimeMillis()),
                Duration.ofMillis(stats.getCpuTimeMillis()),
                stats.getProcessedRows(),
                stats.getPhysicalInputBytes(),
                stats.getProgressPercentage());
    }
}
