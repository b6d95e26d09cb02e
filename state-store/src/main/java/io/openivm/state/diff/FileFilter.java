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
package io.openivm.state.diff;

import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Whether a data file may have rows that match an expression, by its partition and its column bounds. Not thread-safe.
 */
public final class FileFilter
        implements Predicate<DataFile>
{
    private final Map<Integer, PartitionSpec> specs;
    private final Expression safeFilter;
    private final InclusiveMetricsEvaluator bounds;
    private final Map<Integer, Evaluator> partitions = new HashMap<>();

    public FileFilter(Table table, Expression filter)
    {
        Schema nullable = SchemaHistory.withPastNulls(table);
        this.specs = table.specs();
        this.safeFilter = withoutFalseNullTests(Expressions.rewriteNot(filter), table.schema(), nullable);
        this.bounds = new InclusiveMetricsEvaluator(nullable, filter);
    }

    /**
     * An expression that admits the same rows or more, and that Iceberg may bind to the table's current schema.
     */
    Expression safeFilter()
    {
        return safeFilter;
    }

    @Override
    public boolean test(DataFile file)
    {
        if (!bounds.eval(file)) {
            return false;
        }
        return isDoubtful(file.partition()) || partitions.computeIfAbsent(file.specId(), this::partitionEvaluator).eval(file.partition());
    }

    // Iceberg takes IS NULL of a required column for false
    private static Expression withoutFalseNullTests(Expression filter, Schema current, Schema nullable)
    {
        return switch (filter) {
            case And and -> Expressions.and(withoutFalseNullTests(and.left(), current, nullable), withoutFalseNullTests(and.right(), current, nullable));
            case Or or -> Expressions.or(withoutFalseNullTests(or.left(), current, nullable), withoutFalseNullTests(or.right(), current, nullable));
            case UnboundPredicate<?> test when test.op() == Expression.Operation.IS_NULL -> {
                String column = test.ref().name();
                yield current.findField(column).isRequired() && nullable.findField(column).isOptional() ? Expressions.alwaysTrue() : test;
            }
            default -> filter;
        };
    }

    // Iceberg's evaluator fails when it looks for NULL in a set of strings, and Trino writes an infinite partition value as zero
    private static boolean isDoubtful(StructLike partition)
    {
        return IntStream.range(0, partition.size())
                .mapToObj(field -> partition.get(field, Object.class))
                .anyMatch(value -> value == null || Compactions.isFloatingZero(value));
    }

    private Evaluator partitionEvaluator(int specId)
    {
        PartitionSpec spec = specs.get(specId);
        boolean prunes = spec.isPartitioned() && spec.fields().stream().noneMatch(field -> wrapsAround(spec, field));
        return new Evaluator(spec.partitionType(), prunes ? Projections.inclusive(spec).project(safeFilter) : Expressions.alwaysTrue());
    }

    // Truncating one of the least integers gives one of the greatest. The bounds of the column say as much as such a partition would
    private static boolean wrapsAround(PartitionSpec spec, PartitionField field)
    {
        Type type = spec.schema().findType(field.sourceId());
        return field.transform().toString().startsWith("truncate") && (type instanceof Types.IntegerType || type instanceof Types.LongType);
    }
}
