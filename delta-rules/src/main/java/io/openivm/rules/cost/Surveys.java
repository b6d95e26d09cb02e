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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.openivm.rules.analysis.Origin;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.ChangeSize;
import io.openivm.rules.spi.ChangeSurvey;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Plans.refs;
import static io.openivm.rules.tree.Sql.bigint;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.coalesce;
import static io.openivm.rules.tree.Sql.equal;
import static io.openivm.rules.tree.Sql.groupKeyOf;
import static io.openivm.rules.tree.Sql.identityOf;

/**
 * Measures changes whose metadata may overstate them: a table that was written anew with nearly the same rows,
 * an update of columns that the stage does not read, or many rows that have few keys.
 */
public final class Surveys
{
    // Netting about this many rows of a large change tells its size, in little memory
    private static final long SAMPLED_ROWS = 50_000;

    private record Figure(Input input, Optional<String> distinctField, long scale, Plan row) {}

    private Surveys() {}

    /**
     * @param keys the columns of the operator's input whose changed values it has to go over
     */
    public static Optional<ChangeSurvey> of(Plan operator, List<Column> keys, Inputs inputs)
    {
        Map<Input, Map<String, Column>> read = new LinkedHashMap<>();
        for (Plan node : nodesOf(operator)) {
            if (node instanceof Plan.Scan scan && !(scan.input() instanceof Input.External) && !inputs.change(scan.input()).isEmpty()) {
                Map<String, Column> fields = read.computeIfAbsent(scan.input(), _ -> new LinkedHashMap<>());
                scan.fields().forEach((column, field) -> fields.putIfAbsent(field, column));
            }
        }

        List<Figure> figures = new ArrayList<>();
        read.forEach((input, fields) -> {
            Change change = inputs.change(input);
            if (change.added() > 0 && change.removed() > 0) {
                figures.add(netRows(input, fields, Math.ceilDiv(change.rows(), SAMPLED_ROWS)));
            }
        });
        keys.stream()
                .flatMap(key -> Origin.of(operator.children().getFirst(), key.name()).stream())
                .filter(origin -> read.keySet().equals(ImmutableSet.of(origin.input())))
                .distinct()
                .forEach(origin -> figures.add(distinctValues(origin, read.get(origin.input()).get(origin.field()))));
        TimeKey.among(keys, operator.children().isEmpty() ? operator : operator.children().getFirst())
                .filter(key -> key.isComputed() && read.keySet().equals(ImmutableSet.of(key.origin().input())))
                .ifPresent(key -> figures.add(distinctValues(key.origin(), key.time(), key.value(), key.key().name())));
        if (figures.isEmpty()) {
            return Optional.empty();
        }

        Plan row = figures.size() == 1 ? figures.getFirst().row() : new Plan.InnerJoin(Lists.transform(figures, Figure::row), ImmutableList.of());
        List<String> names = IntStream.range(0, figures.size()).mapToObj(index -> "figure_" + index).collect(toImmutableList());
        double work = figures.stream()
                .mapToDouble(figure -> inputs.change(figure.input()).rows() * Work.scan(nodesOf(figure.row()).getLast().outputs()) * 2)
                .sum();
        return Optional.of(new ChangeSurvey(
                PlanPrinter.print(row, names, inputs::read),
                work,
                sizes(figures, Collections.nCopies(figures.size(), 1L), inputs),
                values -> sizes(figures, values, inputs)));
    }

    private static Map<Input, ChangeSize> sizes(List<Figure> figures, List<Long> values, Inputs inputs)
    {
        Map<Input, Long> netRows = new HashMap<>();
        Map<Input, Map<String, Long>> distinctValues = new HashMap<>();
        Streams.forEachPair(figures.stream(), values.stream(), (figure, value) -> {
            Map<String, Long> fields = distinctValues.computeIfAbsent(figure.input(), _ -> new HashMap<>());
            figure.distinctField().ifPresentOrElse(field -> fields.put(field, value), () -> netRows.put(figure.input(), value * figure.scale()));
        });
        return Maps.toMap(distinctValues.keySet(), input -> {
            Change change = inputs.change(input);
            long rows = Math.max(netRows.getOrDefault(input, change.rows()), Math.abs(change.added() - change.removed()));
            return new ChangeSize(rows, distinctValues.get(input));
        });
    }

    // Equal rows have the same hash, so they are sampled together
    private static Figure netRows(Input input, Map<String, Column> fields, long scale)
    {
        Map<Column, String> read = new LinkedHashMap<>();
        fields.forEach((field, column) -> read.put(column.copy(), field));
        Expression hash = call("from_big_endian_64", call("xxhash64", identityOf(refs(ImmutableList.copyOf(read.keySet())))));
        Assignment row = Assignment.of("row", SqlType.BIGINT, hash);
        Column weight = Column.create("weight", SqlType.BIGINT);
        read.put(weight, Inputs.WEIGHT);

        Plan rows = new Plan.Project(new Plan.Scan(input, Version.CHANGES, read), ImmutableList.of(row, Assignment.identity(weight)));
        Plan sample = new Plan.Filter(rows, equal(call("mod", row.column().ref(), bigint(scale)), bigint(0)));
        Assignment net = Assignment.of("net", SqlType.BIGINT, call("sum", weight.ref()));
        Assignment total = Assignment.of("total", SqlType.BIGINT, call("sum", call("abs", net.column().ref())));
        Plan netted = new Plan.Aggregate(sample, ImmutableList.of(row.column()), ImmutableList.of(net));
        Plan counted = new Plan.Aggregate(netted, ImmutableList.of(), ImmutableList.of(total));
        Assignment result = Assignment.of("net_rows", SqlType.BIGINT, coalesce(total.column().ref(), bigint(0)));
        return new Figure(input, Optional.empty(), scale, new Plan.Project(counted, ImmutableList.of(result)));
    }

    private static Figure distinctValues(Origin origin, Column column)
    {
        return distinctValues(origin, column, column.ref(), origin.field());
    }

    private static Figure distinctValues(Origin origin, Column column, Expression value, String name)
    {
        Assignment count = Assignment.of("values", SqlType.BIGINT, call("approx_distinct", groupKeyOf(ImmutableList.of(value))));
        Plan changes = new Plan.Scan(origin.input(), Version.CHANGES, ImmutableMap.of(column, origin.field()));
        return new Figure(origin.input(), Optional.of(name), 1, new Plan.Aggregate(changes, ImmutableList.of(), ImmutableList.of(count)));
    }
}
