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
package io.openivm.rules.derive;

import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;

import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Sql.FALSE;
import static io.openivm.rules.tree.Sql.TRUE;
import static io.openivm.rules.tree.Sql.not;

/**
 * Which rows of a join's delta are wanted: those with a match, those without, or both. Under {@code WHERE EXISTS} half would only be made to be dropped.
 */
enum Marks
{
    MATCHED,
    UNMATCHED,
    BOTH;

    static Marks keptBy(Expression predicate, Column mark)
    {
        List<Expression> conjuncts = Expressions.conjuncts(predicate);
        if (conjuncts.contains(mark.ref())) {
            return MATCHED;
        }
        return conjuncts.contains(not(mark.ref())) ? UNMATCHED : BOTH;
    }

    /**
     * Each row, once for each wanted value of the column.
     */
    Plan versionsOf(Plan rows, Column matched)
    {
        return switch (this) {
            case MATCHED -> extend(rows, new Assignment(matched, TRUE));
            case UNMATCHED -> extend(rows, new Assignment(matched, FALSE));
            case BOTH -> RowIdentity.twice(rows, matched);
        };
    }
}
