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
package io.openivm.benchmark.suite;

import com.google.common.collect.ImmutableList;
import io.openivm.benchmark.harness.View;
import io.openivm.server.client.SqlClient;

import java.util.List;

/**
 * A generated table with keys in order, an aggregate and a projection over it, and a change of fixed size.
 */
record Events(String name, long rows)
{
    static final String SCHEMA = "generated";

    private static final int CHANGED_ROWS = 100;

    String query()
    {
        return """
               SELECT id, id %% 1000 AS kind, CAST(id * 7919 %% 100000 * 0.01 AS decimal(12, 2)) AS amount
               FROM TABLE(sequence(start => 1, stop => %s)) AS numbers (id)""".formatted(rows);
    }

    List<View> views()
    {
        return ImmutableList.of(
                new View(name + "_aggregate", "SELECT kind, count(*) AS events, sum(amount) AS amount FROM %s GROUP BY kind".formatted(table())),
                new View(name + "_projection", "SELECT id, amount * 2 AS doubled FROM %s WHERE kind <> 0".formatted(table())));
    }

    /**
     * In one commit, inserts rows, and updates and deletes some of those that the round before inserted or the load wrote last.
     */
    void change(SqlClient client, int round)
    {
        long last = rows + (long) round * CHANGED_ROWS;
        client.execute(
                """
                MERGE INTO %1$s USING UNNEST(sequence(%2$s, %3$s)) AS change (changed) ON id = changed AND id >= %2$s
                WHEN MATCHED AND id %% 2 = 0 THEN DELETE
                WHEN MATCHED THEN UPDATE SET amount = -amount
                WHEN NOT MATCHED THEN INSERT VALUES (changed, changed %% 1000, 1)""".formatted(table(), last - CHANGED_ROWS / 2 + 1, last + CHANGED_ROWS));
    }

    String table()
    {
        return SCHEMA + "." + name;
    }
}
