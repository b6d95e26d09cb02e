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
package io.trino.plugin.openivm.cost;

import static java.util.Locale.ENGLISH;

/**
 * What a statement of a refresh does for its stage. The lower-case names are part of the user interface.
 */
public enum Method
{
    /**
     * Measures the changes of its inputs, or finds the periods that they reach, and writes nothing.
     */
    SURVEY,
    DELTA,
    /**
     * Applies a delta that reaches too many rows to hold in memory.
     */
    STREAM,
    /**
     * Computes all rows, and writes those that differ from the stored ones.
     */
    RECOMPUTE,
    /**
     * Computes and writes all rows.
     */
    REBUILD,
    /**
     * Takes its rows from a table of the view's earlier query.
     */
    CONVERT,
    /**
     * Computes the rows that a lost table had.
     */
    RESTORE;

    public String code()
    {
        return name().toLowerCase(ENGLISH);
    }
}
