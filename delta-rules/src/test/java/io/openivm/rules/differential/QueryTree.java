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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * A generated query. Every node has the columns {@code k bigint, v bigint, s varchar, d double}, so any node can stand in for any other.
 *
 * @param template SQL in which {@code $1}, {@code $2} and so on stand for the inputs
 */
record QueryTree(String template, List<QueryTree> inputs)
{
    static QueryTree table(String name)
    {
        return new QueryTree(name, ImmutableList.of());
    }

    String sql()
    {
        if (inputs.isEmpty()) {
            return "SELECT * FROM " + template;
        }
        return Pattern.compile("\\$(\\d)").matcher(template).replaceAll(match -> {
            QueryTree input = inputs.get(Integer.parseInt(match.group(1)) - 1);
            return Matcher.quoteReplacement(input.inputs.isEmpty() ? input.template : "(\n" + input.sql().indent(4) + ")");
        });
    }

    Set<String> tables()
    {
        return inputs.isEmpty() ? ImmutableSet.of(template) : inputs.stream().flatMap(input -> input.tables().stream()).collect(toImmutableSet());
    }

    /**
     * The trees that have one operator replaced by one of its inputs.
     */
    Stream<QueryTree> smaller()
    {
        return Stream.concat(
                inputs.stream(),
                IntStream.range(0, inputs.size()).boxed().flatMap(index -> inputs.get(index).smaller().map(input -> withInput(index, input))));
    }

    private QueryTree withInput(int index, QueryTree input)
    {
        List<QueryTree> replaced = new ArrayList<>(inputs);
        replaced.set(index, input);
        return new QueryTree(template, replaced);
    }
}
