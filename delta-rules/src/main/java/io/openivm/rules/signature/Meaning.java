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
package io.openivm.rules.signature;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.tree.Column;

import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * What a plan computes, whatever its columns are called and whichever of them it carries. Two plans with the same rows
 * have the same values in their columns of the same signature, or might have where a query has several right answers.
 *
 * @param rows the signature of the bag of rows
 * @param columns the signature of each column, by its name
 */
public record Meaning(String rows, Map<String, String> columns)
{
    public Meaning
    {
        requireNonNull(rows, "rows is null");
        columns = ImmutableMap.copyOf(columns);
    }

    public String of(Column column)
    {
        return columns.get(column.name());
    }

    /**
     * The signature of a table with just these rows and columns, in any order.
     */
    public String signature()
    {
        return Hashes.of("table", rows, Hashes.ofUnordered("columns", ImmutableList.copyOf(columns.values())));
    }

    /**
     * For rows that another evaluation might give differently, so that what is computed from them holds only for this one table.
     */
    public Meaning ofOneEvaluation()
    {
        return new Meaning(Hashes.of("evaluation", signature()), columns);
    }
}
