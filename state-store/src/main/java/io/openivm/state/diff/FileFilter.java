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
import org.apache.iceberg.ManifestFile;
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
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Whether a data file may have rows that match an expression, by its partition and its column bounds. */
public final class FileFilter
        implements Predicate<DataFile>
{
    private final Table table;
    private final Expression safeFilter;
    private final InclusiveMetricsEvaluator bounds;
    private final Map<Integer, Evaluator> partitions = new ConcurrentHashMap<>();
    private final Map<Integer, ManifestEvaluator> manifests = new ConcurrentHashMap<>();

    public FileFilter(Table table, Expression filter)
    {
        Schema nullable = SchemaHistory.withPastNulls(table);
        this.table = table;
        this.safeFilter = withoutFalseNullTests(Expressions.rewriteNot(filter), table.schema(), nullable);
        this.bounds = new InclusiveMetricsEvaluator(nullable, filter);
    }

    @Override
    public boolean test(DataFile file)
    {
        return bounds.eval(file) && matchesPartition(file);
    }

    boolean test(Stretch stretch)
    {
        return bounds.eval(stretch.bounds()) && stretch.mayHavePartition(this::matchesPartition);
    }

    boolean test(ManifestFile manifest)
    {
        return manifests.computeIfAbsent(manifest.partitionSpecId(), this::manifestEvaluator).eval(manifest);
    }

    /**
     * Whether the bounds that a manifest has for its partitions can be trusted.
     */
    static boolean prunesManifests(Table table, int specId)
    {
        PartitionSpec spec = table.specs().get(specId);
        return spec.isPartitioned() && spec.fields().stream().allMatch(field -> !wrapsAround(spec, field) && Stretch.hasOrder(table, field.sourceId()));
    }

    private ManifestEvaluator manifestEvaluator(int specId)
    {
        return ManifestEvaluator.forRowFilter(prunesManifests(table, specId) ? safeFilter : Expressions.alwaysTrue(), table.specs().get(specId), true);
    }

    private boolean matchesPartition(DataFile file)
    {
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
        PartitionSpec spec = table.specs().get(specId);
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
