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
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.io.Resources;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.io.Resources.getResource;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/**
 * Expands the rules of {@code queries.grammar}, which describes its own notation.
 */
public final class Grammar
{
    private static final Pattern REFERENCE = Pattern.compile("\\{([a-z_]+)(?::(\\w+))?}");
    private static final Pattern CHOICE = Pattern.compile("«([^«»]*)»");
    private static final Pattern REPETITION = Pattern.compile("⟦(\\d+) ([^⟧]*)⟧");
    private static final ListMultimap<String, String> RULES = load("queries.grammar");

    private Grammar() {}

    static String expand(String rule, Random random)
    {
        return expand(rule, "", random);
    }

    private static String expand(String rule, String alias, Random random)
    {
        checkArgument(RULES.containsKey(rule), "No rule %s", rule);
        String text = pick(RULES.get(rule), random);
        while (text.contains("«")) {
            text = CHOICE.matcher(text).replaceAll(match -> Matcher.quoteReplacement(pick(Splitter.on('¦').splitToList(match.group(1)), random)));
        }
        text = REPETITION.matcher(text).replaceAll(match -> Matcher.quoteReplacement(repeat(Integer.parseInt(match.group(1)), match.group(2))));
        return REFERENCE.matcher(text.replace("@", alias + "."))
                .replaceAll(match -> Matcher.quoteReplacement(expand(match.group(1), match.group(2) == null ? alias : match.group(2), random)));
    }

    private static String repeat(int times, String text)
    {
        return IntStream.rangeClosed(1, times)
                .mapToObj(number -> text.replace("#", String.valueOf(number)).replace("§", String.valueOf(number - 1)))
                .collect(joining());
    }

    public static <T> T pick(List<T> alternatives, Random random)
    {
        return alternatives.get(random.nextInt(alternatives.size()));
    }

    /**
     * The indented lines of a resource, by the line above them that is not.
     */
    static ListMultimap<String, String> load(String resource)
    {
        ImmutableListMultimap.Builder<String, String> rules = ImmutableListMultimap.builder();
        String rule = null;
        try {
            for (String line : Resources.readLines(getResource(Grammar.class, resource), UTF_8)) {
                if (line.startsWith(" ")) {
                    rules.put(rule, line.strip());
                }
                else if (!line.isEmpty() && !line.startsWith("#")) {
                    rule = line;
                }
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rules.build();
    }
}
