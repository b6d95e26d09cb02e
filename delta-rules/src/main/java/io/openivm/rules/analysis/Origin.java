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
package io.openivm.rules.analysis;

import com.google.common.collect.Lists;
import io.openivm.rules.spi.Input;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.Plan;

import java.util.Optional;

/**
 * The stored field that a column is a copy of, so that a filter on the column can prune the field's files.
 *
 * @param padded whether an outer join on the way adds NULLs
 */
public record Origin(Input input, String field, boolean padded)
{
    public static Optional<Origin> of(Plan plan, String column)
    {
        return switch (plan) {
            case Plan.Scan scan -> scan.fields().entrySet().stream()
                    .filter(entry -> entry.getKey().name().equals(column))
                    .map(entry -> new Origin(scan.input(), entry.getValue(), false))
                    .findFirst();
            case Plan.Project project -> project.assignments().stream()
                    .filter(assignment -> assignment.column().name().equals(column))
                    .flatMap(assignment -> Expressions.asColumn(assignment.expression()).stream())
                    .findFirst()
                    .flatMap(source -> of(project.input(), source));
            case Plan.OuterJoin join when join.preserved() == Plan.OuterJoin.Side.BOTH -> Optional.empty();
            case Plan.OuterJoin join -> of(join.left(), column)
                    .or(() -> of(join.right(), column).map(origin -> new Origin(origin.input(), origin.field(), true)));
            case Plan.MarkJoin join -> of(join.left(), column);
            case Plan.Filter _, Plan.InnerJoin _, Plan.Unnest _ -> plan.children().stream()
                    .flatMap(child -> of(child, column).stream())
                    .findFirst();
            case Plan.UnionAll union -> {
                int position = Lists.transform(union.outputs(), Column::name).indexOf(column);
                yield union.children().stream()
                        .filter(_ -> position >= 0)
                        .flatMap(child -> of(child, child.outputs().get(position).name()).stream())
                        .findFirst();
            }
            case Plan.Values _, Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> Optional.empty();
        };
    }
}
