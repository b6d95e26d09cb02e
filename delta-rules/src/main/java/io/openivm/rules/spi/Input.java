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

import io.trino.sql.tree.QueryPeriod;

import java.util.Optional;

/**
 * Something that a stage reads.
 */
public sealed interface Input
{
    /**
     * A table or materialized view with versions, and with a diff between any two of them.
     *
     * @param ref the snapshot id, branch or tag that the query pins the table to
     */
    record Source(TableName name, Optional<String> ref)
            implements Input {}

    /**
     * A relation that can only be read whole, as it is now, under the name and period that the query gives it.
     */
    record External(TableName name, Optional<QueryPeriod> period)
            implements Input {}

    /**
     * The stored rows of a stage of the same plan.
     */
    record State(String stage)
            implements Input {}
}
