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
package io.trino.plugin.openivm.testing;

import io.trino.testing.MaterializedResult;

/**
 * Says what a view with frozen rows must hold, by the definition and in plain SQL: its earlier rows that match, and its query's rows that do not.
 */
public final class FrozenOracle
{
    private FrozenOracle() {}

    /**
     * Call it before the refresh, and after the last change to the sources.
     *
     * @param selected what to compare of each row
     */
    public static MaterializedResult expected(TestingSchema schema, String selected, String view, String query, String frozenWhere)
    {
        return schema.query("SELECT %1$s FROM (SELECT * FROM %2$s WHERE coalesce(%4$s, false) UNION ALL SELECT * FROM (%3$s) WHERE NOT coalesce(%4$s, false))"
                .formatted(selected, view, query, frozenWhere));
    }
}
