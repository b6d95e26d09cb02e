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

import io.openivm.rules.tree.Column;

import java.util.List;

/**
 * The rows that pass an operator, whole and as a change, and the work of producing them.
 *
 * @param rows in the larger of its two versions
 * @param changed the signed rows of its delta, once those that cancel are gone
 * @param carried those that the delta has until then
 * @param removes whether the delta may have negative rows
 */
public record Flow(double rows, double changed, double carried, boolean removes, double queryWork, double deltaWork)
{
    public double changedShare()
    {
        return changed / Math.max(rows, 1);
    }

    /**
     * The work of fetching a share of the rows by some key.
     */
    public double lookup(double share)
    {
        return queryWork * Math.min(1, Work.KEY_SCAN_SHARE + share);
    }

    /**
     * After the rows that cancel have been taken out of the delta.
     */
    public Flow netted(List<Column> columns)
    {
        return removes ? new Flow(rows, changed, changed, true, queryWork, deltaWork + carried * Work.net(columns)) : this;
    }

    /**
     * After an operator that treats each row alone.
     */
    Flow mapped(double rowsPerRow, double workPerRow)
    {
        return new Flow(
                rows * rowsPerRow,
                changed * rowsPerRow,
                carried * rowsPerRow,
                removes,
                queryWork + rows * workPerRow,
                deltaWork + carried * workPerRow);
    }

    Flow plus(Flow other)
    {
        return new Flow(
                rows + other.rows,
                changed + other.changed,
                carried + other.carried,
                removes || other.removes,
                queryWork + other.queryWork,
                deltaWork + other.deltaWork);
    }
}
