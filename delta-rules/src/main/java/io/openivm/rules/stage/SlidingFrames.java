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
package io.openivm.rules.stage;

import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.FrameBound;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.WindowFrame;
import io.trino.sql.tree.WindowSpecification;

import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.rewriteBottomUp;
import static io.openivm.rules.tree.Sql.argumentsOf;
import static io.openivm.rules.tree.Sql.call;
import static io.openivm.rules.tree.Sql.over;
import static io.openivm.rules.tree.Sql.sortItems;
import static io.openivm.rules.tree.Sql.windowOf;

/**
 * Hands {@code min} and {@code max} over frames whose start moves to {@link io.openivm.rules.function.SlidingExtreme}. The values are the same,
 * so this is done to statements, and is no part of what a stage means.
 */
final class SlidingFrames
{
    private static final Pattern HELD_IN_LONG = Pattern.compile("tinyint|smallint|integer|bigint|date|timestamp\\([0-6]\\)|decimal\\((1[0-8]|\\d), ?\\d+\\)");

    private SlidingFrames() {}

    static Plan withQuickExtremes(Plan plan)
    {
        return rewriteBottomUp(plan, node -> node instanceof Plan.Window window && window.functions().stream().anyMatch(SlidingFrames::isSlidingExtreme)
                ? new Plan.Window(window.input(), window.partition(), window.functions().stream().map(SlidingFrames::quickened).collect(toImmutableList()))
                : node);
    }

    private static Assignment quickened(Assignment function)
    {
        if (!isSlidingExtreme(function)) {
            return function;
        }
        FunctionCall extreme = (FunctionCall) function.expression();
        WindowSpecification window = windowOf(extreme);
        String prefix = function.column().type().equals(SqlType.DOUBLE) ? "$ivm_sliding_double_" : "$ivm_sliding_";
        FunctionCall sliding = call(prefix + extreme.getName(), argumentsOf(extreme));
        return new Assignment(function.column(), over(sliding, window.getPartitionBy(), sortItems(window.getOrderBy()), window.getFrame()));
    }

    private static boolean isSlidingExtreme(Assignment function)
    {
        SqlType type = function.column().type();
        return function.expression() instanceof FunctionCall call
                && isPlainExtreme(call)
                && (type.equals(SqlType.DOUBLE) || HELD_IN_LONG.matcher(type.text()).matches())
                && windowOf(call).getFrame().filter(SlidingFrames::slides).isPresent();
    }

    private static boolean isPlainExtreme(FunctionCall call)
    {
        String name = call.getName().toString();
        return (name.equals("min") || name.equals("max"))
                && call.getArguments().size() == 1
                && call.getArguments().getFirst().getName().isEmpty()
                && !call.isDistinct()
                && call.getFilter().isEmpty()
                && call.getOrderBy().isEmpty();
    }

    private static boolean slides(WindowFrame frame)
    {
        return frame.getPattern().isEmpty() && frame.getStart().getType() != FrameBound.Type.UNBOUNDED_PRECEDING;
    }
}
