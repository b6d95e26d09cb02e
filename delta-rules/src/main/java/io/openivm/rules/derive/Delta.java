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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.openivm.rules.analysis.Fallibility;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;

import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.rename;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.notEqual;
import static io.openivm.rules.tree.Sql.number;
import static io.openivm.rules.tree.Sql.onlyIf;

/**
 * A Z-set: rows whose weights sum, for each row, to its number of copies now less its number before.
 *
 * @param plan the rows, with the weight as their last column. No weight is zero.
 * @param appendOnly whether every weight is positive
 */
public record Delta(Plan plan, boolean appendOnly, Form form)
{
    /**
     * What is known of the rows, from least to most.
     */
    public enum Form
    {
        /**
         * There may be phantoms: rows that neither version has, such as an old row joined to a new one. Their weights cancel.
         */
        MAY_HAVE_PHANTOMS,
        /**
         * Each row is in the old version or in the new, so the query's expressions may run on it.
         */
        PHANTOM_FREE,
        /**
         * Also, each row stands once.
         */
        CONSOLIDATED,
    }

    public static Column newWeight()
    {
        return Column.create("weight", SqlType.BIGINT);
    }

    public Column weight()
    {
        return plan.outputs().getLast();
    }

    public List<Column> columns()
    {
        return plan.outputs().subList(0, plan.outputs().size() - 1);
    }

    public boolean isPhantomFree()
    {
        return appendOnly || form != Form.MAY_HAVE_PHANTOMS;
    }

    /**
     * The delta after a linear operator, which kept the weight.
     */
    public Delta map(Plan rows, List<Column> columns)
    {
        return new Delta(select(rows, append(columns, weight())), appendOnly, isPhantomFree() ? Form.PHANTOM_FREE : Form.MAY_HAVE_PHANTOMS);
    }

    public Delta narrow(List<Column> columns)
    {
        return columns.equals(columns()) ? this : map(plan, columns);
    }

    /**
     * The same rows under columns that no other plan has.
     */
    public Delta detached()
    {
        return new Delta(rename(plan, copiesOf(plan.outputs())), appendOnly, form);
    }

    public Delta named(String name)
    {
        return new Delta(new Plan.Shared(name, plan), appendOnly, form);
    }

    public Delta consolidated()
    {
        if (form == Form.CONSOLIDATED) {
            return this;
        }
        Plan summed = RowIdentity.group(plan, columns(), ImmutableList.of(new Assignment(weight(), call("sum", weight().ref()))));
        return new Delta(new Plan.Filter(summed, notEqual(weight().ref(), number(0))), appendOnly, Form.CONSOLIDATED);
    }

    /**
     * Without rows that cancel. An update of a column that the view does not read vanishes here.
     */
    public Delta cancelled()
    {
        return appendOnly ? this : consolidated();
    }

    public Delta withoutPhantoms()
    {
        return isPhantomFree() ? this : consolidated();
    }

    /**
     * The expression, in a form that Trino cannot move below the step that dropped the rows which cancel.
     */
    public Expression guard(Expression expression)
    {
        return appendOnly || !Fallibility.mayFailEvenIfTried(expression) ? expression : onlyIf(notEqual(weight().ref(), number(0)), expression);
    }

    /**
     * The sum, under these columns, which match those of each term by position.
     */
    public static Delta sum(List<Delta> terms, List<Column> columns)
    {
        Delta first = terms.getFirst();
        List<Column> outputs = append(columns, first.weight());
        if (terms.size() == 1) {
            return new Delta(rename(first.plan(), outputs), first.appendOnly(), first.form());
        }
        return new Delta(
                new Plan.UnionAll(Lists.transform(terms, Delta::plan), outputs),
                terms.stream().allMatch(Delta::appendOnly),
                terms.stream().allMatch(Delta::isPhantomFree) ? Form.PHANTOM_FREE : Form.MAY_HAVE_PHANTOMS);
    }

    public Delta withForm(Form form)
    {
        return new Delta(plan, appendOnly, form);
    }
}
