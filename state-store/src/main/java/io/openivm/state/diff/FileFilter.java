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
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.Projections;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import static java.util.Objects.requireNonNull;

/**
 * Whether a data file may have rows that match an expression, by its partition and its column bounds. Not thread-safe.
 */
public final class FileFilter
        implements Predicate<DataFile>
{
    private final Map<Integer, PartitionSpec> specs;
    private final Expression filter;
    private final InclusiveMetricsEvaluator bounds;
    private final Map<Integer, Evaluator> partitions = new HashMap<>();

    public FileFilter(Table table, Expression filter)
    {
        this.specs = table.specs();
        this.filter = requireNonNull(filter, "filter is null");
        this.bounds = new InclusiveMetricsEvaluator(table.schema(), filter);
    }

    @Override
    public boolean test(DataFile file)
    {
        return bounds.eval(file) && (hasNull(file.partition()) || partitions.computeIfAbsent(file.specId(), this::partitionEvaluator).eval(file.partition()));
    }

    // Iceberg's evaluator fails when it looks for NULL in a set of strings
    private static boolean hasNull(StructLike partition)
    {
        return IntStream.range(0, partition.size()).anyMatch(field -> partition.get(field, Object.class) == null);
    }

    private Evaluator partitionEvaluator(int specId)
    {
        PartitionSpec spec = specs.get(specId);
        return new Evaluator(spec.partitionType(), spec.isUnpartitioned() ? Expressions.alwaysTrue() : Projections.inclusive(spec).project(filter));
    }
}
