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
package io.openivm.server.client;

import java.time.Duration;

import static java.util.Objects.requireNonNull;

/**
 * What some work took: the time as its caller saw it, and the rest by Trino's own query statistics.
 *
 * @param peakMemory the most bytes of user memory that any one statement took
 * @param refreshStatements how many statements the plugin sent on the work's behalf
 */
public record Cost(Duration elapsed, Duration cpu, long rowsRead, long bytesRead, long peakMemory, int refreshStatements)
{
    public Cost
    {
        requireNonNull(elapsed, "elapsed is null");
        requireNonNull(cpu, "cpu is null");
    }

    public double seconds()
    {
        return elapsed.toNanos() / 1e9;
    }

    public double cpuSeconds()
    {
        return cpu.toNanos() / 1e9;
    }
}
