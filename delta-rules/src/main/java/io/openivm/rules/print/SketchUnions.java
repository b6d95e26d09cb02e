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
package io.openivm.rules.print;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Generator;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.List;
import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Plans.zip;
import static io.openivm.rules.tree.Sql.array;
import static io.openivm.rules.tree.Sql.cast;
import static io.openivm.rules.tree.Sql.row;

/**
 * Trino 483 cannot plan a join over a union that has a column without equality, such as a {@code HyperLogLog}: it tries to equate the
 * column with those of the branches. So such a column goes through the union as bytes.
 */
final class SketchUnions
{
    private static final Pattern SKETCH = Pattern.compile("(?i)\\b((P4)?HyperLogLog|SetDigest|tdigest|qdigest\\(\\w+\\))(?=[,)]|$)");

    private SketchUnions() {}

    static boolean needsBytes(Plan.UnionAll union, Plan root)
    {
        return union.outputs().stream().anyMatch(SketchUnions::isSketch) && nodesOf(root).stream()
                .filter(Plan.Join.class::isInstance)
                .anyMatch(join -> nodesOf(join).stream().anyMatch(node -> node == union));
    }

    static Plan asBytes(Plan.UnionAll union)
    {
        List<Column> carried = union.outputs().stream().map(SketchUnions::asBytes).collect(toImmutableList());
        List<Plan> branches = Lists.transform(union.children(), branch -> new Plan.Project(branch, zip(carried, branch.outputs(), SketchUnions::convert)));

        // Trino would move a projection back into the branches, but not through UNNEST
        List<Column> bytes = carried.stream().filter(column -> !union.outputs().contains(column)).collect(toImmutableList());
        List<Column> elements = copiesOf(bytes);
        Expression oneRow = array(ImmutableList.of(row(refs(bytes))));
        Plan rows = new Plan.Unnest(new Plan.UnionAll(branches, carried), ImmutableList.of(oneRow), elements, Generator.ELEMENTS, false);

        List<Column> sources = Lists.transform(carried, column -> bytes.contains(column) ? elements.get(bytes.indexOf(column)) : column);
        return new Plan.Project(rows, zip(union.outputs(), sources, SketchUnions::convert));
    }

    private static boolean isSketch(Column column)
    {
        return SKETCH.matcher(column.type().text()).find();
    }

    private static Column asBytes(Column column)
    {
        SqlType type = new SqlType(SKETCH.matcher(column.type().text()).replaceAll("varbinary"));
        return isSketch(column) ? Column.create(Column.hintOf(column.name()), type) : column;
    }

    private static Assignment convert(Column target, Column source)
    {
        return new Assignment(target, source.type().equals(target.type()) ? source.ref() : cast(source.ref(), target.type()));
    }
}
