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
package io.openivm.rules.constraint;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.openivm.rules.tree.Sql;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.extend;
import static io.openivm.rules.tree.Plans.select;
import static java.util.Objects.requireNonNull;

/**
 * Has the statement that writes a view say, by a flag for each, which expectations an added row violates. Whoever stores the rows counts them.
 *
 * @param exempt the rows that the view had before, and that a rebuild only writes again
 */
public record Expectations(List<RowPredicate> predicates, Optional<RowPredicate> exempt)
{
    public Expectations
    {
        predicates = ImmutableList.copyOf(predicates);
        requireNonNull(exempt, "exempt is null");
    }

    public StageStatement addTo(StageStatement statement, Stage view, Inputs inputs)
    {
        if (predicates.isEmpty()) {
            return statement;
        }
        List<Field> effect = ImmutableList.of(new Field(Inputs.COPIES, SqlType.BIGINT), new Field(Inputs.STORED_ROW, SqlType.BIGINT));
        Map<String, Column> columns = Subqueries.columnsFor(concat(view.fields(), effect).subList(0, statement.columns().size()));

        Expression violations = Sql.array(predicates.stream()
                .map(predicate -> Sql.not(Sql.coalesce(predicate.at(inputs.clock(Version.CURRENT)).over(columns), Sql.TRUE)))
                .collect(toImmutableList()));
        if (exempt.isPresent()) {
            violations = Sql.onlyIf(Sql.not(Sql.coalesce(exempt.orElseThrow().over(columns), Sql.FALSE)), violations);
        }
        if (columns.containsKey(Inputs.COPIES)) {
            // A row that only removes one may have values on which the predicate fails
            violations = Sql.onlyIf(Sql.greater(columns.get(Inputs.COPIES).ref(), Sql.number(0)), violations);
        }

        Subqueries subqueries = new Subqueries(inputs);
        Plan checked = extend(subqueries.read(statement.query(), columns), Assignment.of("violations", SqlType.arrayOf(SqlType.BOOLEAN), violations));
        List<String> names = append(statement.columns(), Inputs.FLAGS);
        return new StageStatement(subqueries.print(checked, names), names, statement.sessionProperties());
    }

    /**
     * A query without rows, which the engine accepts if the predicate is a condition on a row of these columns.
     */
    public static Query probe(RowPredicate predicate, List<Field> fields)
    {
        Map<String, Column> columns = Subqueries.columnsFor(fields);
        Plan rows = new Plan.Filter(new Plan.Values(ImmutableList.copyOf(columns.values()), ImmutableList.of()), predicate.over(columns));
        return Subqueries.printAlone(select(rows, ImmutableList.of()));
    }
}
