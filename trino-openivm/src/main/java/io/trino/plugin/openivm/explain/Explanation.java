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
package io.trino.plugin.openivm.explain;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.airlift.slice.SizeOf;
import io.airlift.slice.Slices;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.StateChoice;
import io.openivm.rules.spi.TableName;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * The one row of {@code system.explain}. The coordinator works it out, and it travels as the function's split.
 */
public record Explanation(String strategy, Optional<String> reason, List<String> stages, List<String> sources, String plan, List<String> choices)
        implements ConnectorSplit
{
    static final List<String> COLUMNS = ImmutableList.of("strategy", "reason", "stages", "sources", "plan", "choices");
    static final List<Type> TYPES = ImmutableList.of(VARCHAR, VARCHAR, new ArrayType(VARCHAR), new ArrayType(VARCHAR), VARCHAR, new ArrayType(VARCHAR));

    public Explanation
    {
        requireNonNull(strategy, "strategy is null");
        requireNonNull(reason, "reason is null");
        stages = ImmutableList.copyOf(stages);
        sources = ImmutableList.copyOf(sources);
        choices = ImmutableList.copyOf(choices);
    }

    static Explanation of(CompiledView compiled)
    {
        MaintenancePlan plan = compiled.plan();
        return new Explanation(
                plan.strategy().name().toLowerCase(ENGLISH),
                plan.reason(),
                plan.stages().stream().map(stage -> stage.name() + ": " + String.join(", ", stage.rules())).toList(),
                Stream.concat(compiled.sources().keySet().stream().map(Input.Source::name), plan.externals().stream().map(Input.External::name))
                        .map(TableName::toString)
                        .distinct()
                        .toList(),
                plan.describe(),
                Lists.transform(plan.choices(), StateChoice::describe));
    }

    @Override
    public long getRetainedSizeInBytes()
    {
        return Streams.concat(Stream.of(strategy, plan), reason.stream(), stages.stream(), sources.stream(), choices.stream())
                .mapToLong(SizeOf::estimatedSizeOf)
                .sum();
    }

    Page toPage()
    {
        PageBuilder page = new PageBuilder(TYPES);
        page.declarePosition();
        VARCHAR.writeString(page.getBlockBuilder(0), strategy);
        writeNativeValue(VARCHAR, page.getBlockBuilder(1), reason.map(Slices::utf8Slice).orElse(null));
        write(page.getBlockBuilder(2), stages);
        write(page.getBlockBuilder(3), sources);
        VARCHAR.writeString(page.getBlockBuilder(4), plan);
        write(page.getBlockBuilder(5), choices);
        return page.build();
    }

    private static void write(BlockBuilder column, List<String> texts)
    {
        ((ArrayBlockBuilder) column).buildEntry(elements -> texts.forEach(text -> VARCHAR.writeString(elements, text)));
    }
}
