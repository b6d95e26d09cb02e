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
package io.openivm.rules.differential;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.openivm.rules.testing.Database;
import io.trino.spi.type.Type;

import java.util.Collection;
import java.util.List;
import java.util.Random;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static io.openivm.rules.tree.Plans.concat;

/**
 * A type with some of its values as SQL. {@code types.txt} says what each kind of value is.
 */
record SampleType(String name, List<String> plain, List<String> extreme, List<String> twins, List<String> distances)
{
    static final List<SampleType> ALL = Grammar.load("types.txt").asMap().entrySet().stream()
            .map(type -> new SampleType(
                    type.getKey(),
                    values(type.getValue(), "plain"),
                    values(type.getValue(), "extreme"),
                    values(type.getValue(), "twins"),
                    values(type.getValue(), "distance")))
            .collect(toImmutableList());

    private static List<String> values(Collection<String> lines, String kind)
    {
        return lines.stream()
                .filter(line -> line.startsWith(kind))
                .flatMap(line -> Splitter.on('¦').trimResults().splitToStream(line.substring(kind.length())))
                .collect(toImmutableList());
    }

    static SampleType arrayOf(SampleType element)
    {
        return new SampleType(
                "array(%s)".formatted(element.name()),
                element.plain().stream().map(value -> "ARRAY[%s, %s]".formatted(element.cast(value), element.cast(element.plain().getFirst()))).toList(),
                append(element.extreme().stream().map(value -> "ARRAY[%s]".formatted(element.cast(value))).toList(), "ARRAY[]"),
                ImmutableList.of(),
                ImmutableList.of());
    }

    static SampleType mapOf(SampleType key, SampleType value)
    {
        return pairs("map(%s, %s)", "MAP(ARRAY[%s], ARRAY[%s])", key, value);
    }

    static SampleType rowOf(SampleType first, SampleType second)
    {
        return pairs("row(%s, %s)", "ROW(%s, %s)", first, second);
    }

    private static SampleType pairs(String type, String constructor, SampleType first, SampleType second)
    {
        List<String> values = Streams.zip(first.plain().stream().map(first::cast), second.plain().stream().map(second::cast), constructor::formatted).toList();
        return new SampleType(type.formatted(first.name(), second.name()), values, ImmutableList.of(), ImmutableList.of(), ImmutableList.of());
    }

    SampleType withPlain(List<String> values)
    {
        return new SampleType(name, values, extreme, twins, distances);
    }

    SampleType withoutExtremes()
    {
        return new SampleType(name, plain, ImmutableList.of(), ImmutableList.of(), distances);
    }

    SampleType withoutTwins()
    {
        return new SampleType(name, plain, extreme, ImmutableList.of(), distances);
    }

    Type type()
    {
        return Database.type(name);
    }

    String anyValue(Random random)
    {
        List<String> odd = concat(extreme, twins);
        if (random.nextInt(7) == 0) {
            return cast("NULL");
        }
        return cast(Grammar.pick(odd.isEmpty() || random.nextBoolean() ? plain : odd, random));
    }

    private String cast(String value)
    {
        return "CAST(%s AS %s)".formatted(value, name);
    }
}
