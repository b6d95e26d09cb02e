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
 * The work of each way to bring a stage up to date. A unit is about a microsecond of one core.
 *
 * @param inputRows the rows of all that it reads
 * @param rows the rows that it stores
 * @param changedShare the rows that its operator gains and loses, as a share of those that it is given
 * @param changedRows the stored rows that are added and removed
 * @param hasTextKeys whether it may look rows up by text of many values, which fills a dynamic filter sooner than numbers do
 * @param delta finding those from the changes of the inputs
 * @param query evaluating the stage whole
 * @param comparison comparing that result with the stored rows
 * @param writeChanges writing the changed rows
 * @param writeAll writing every row
 */
public record StageEstimate(
        long inputRows,
        long rows,
        double changedShare,
        long changedRows,
        boolean hasTextKeys,
        double delta,
        double query,
        double comparison,
        double writeChanges,
        double writeAll)
{
    /**
     * The rows of its inputs that have changed, or that match one which has.
     */
    public long reachedRows()
    {
        return Math.round(changedShare * inputRows);
    }
}
