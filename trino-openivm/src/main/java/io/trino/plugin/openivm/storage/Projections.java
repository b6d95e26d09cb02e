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
package io.trino.plugin.openivm.storage;

import io.trino.plugin.base.projection.ApplyProjectionUtil.ProjectedColumnRepresentation;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.base.projection.ApplyProjectionUtil.createProjectedColumnRepresentation;
import static io.trino.plugin.base.projection.ApplyProjectionUtil.extractSupportedProjectedColumns;
import static io.trino.plugin.base.projection.ApplyProjectionUtil.replaceWithNewVariables;

/**
 * Makes the fields of structs columns of a scan, so that they are read alone, and predicates and dynamic filters prune by them.
 */
final class Projections
{
    private Projections() {}

    static Optional<ProjectionApplicationResult<ConnectorTableHandle>> apply(
            ScanHandle scan,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments)
    {
        Map<StorageColumn, Variable> columns = new LinkedHashMap<>();
        assignments.forEach((name, column) -> columns.put((StorageColumn) column, new Variable(name, ((StorageColumn) column).type())));
        Set<String> names = new HashSet<>(assignments.keySet());
        Map<ConnectorExpression, Variable> replacements = new HashMap<>();
        boolean readsField = false;
        for (ConnectorExpression read : projections.stream().flatMap(projection -> extractSupportedProjectedColumns(projection).stream()).toList()) {
            ProjectedColumnRepresentation path = createProjectedColumnRepresentation(read);
            StorageColumn column = (StorageColumn) assignments.get(path.getVariable().getName());
            if (!path.isVariable() && column.kind() == StorageColumn.Kind.PLAIN) {
                for (int index : path.getDereferenceIndices()) {
                    column = column.field(index);
                }
                replacements.put(read, columns.computeIfAbsent(column, field -> new Variable(unused(field.name(), names), field.type())));
                readsField = true;
            }
        }
        if (!readsField && columns.keySet().equals(scan.projected())) {
            return Optional.empty();
        }
        // The engine prunes the structs that it no longer reads
        List<Assignment> outputs = new ArrayList<>();
        assignments.forEach((name, column) -> outputs.add(new Assignment(name, column, ((StorageColumn) column).type())));
        columns.forEach((column, variable) -> {
            if (!assignments.containsKey(variable.getName())) {
                outputs.add(new Assignment(variable.getName(), column, column.type()));
            }
        });
        return Optional.of(new ProjectionApplicationResult<>(
                scan.withProjected(columns.keySet()),
                projections.stream().map(projection -> replaceWithNewVariables(projection, replacements)).collect(toImmutableList()),
                outputs,
                false));
    }

    private static String unused(String name, Set<String> names)
    {
        return names.add(name) ? name : unused(name + "_", names);
    }
}
