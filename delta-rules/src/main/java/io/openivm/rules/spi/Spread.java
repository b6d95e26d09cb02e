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
package io.openivm.rules.spi;

/**
 * How far apart in time the rows of a change may be.
 *
 * @param days from the change's first value of a field to its last
 * @param tableDays the same for all rows of the table
 */
public record Spread(double days, double tableDays)
{
    /**
     * The share of the table that lies between those values.
     */
    public double share()
    {
        return Math.min(1, days / Math.max(1, tableDays));
    }
}
