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
package io.openivm.benchmark.harness;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * A resource of SQL statements, in which {@code ${name}} stands for a variable.
 */
public record Script(String resource)
{
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([\\w.]+)}");
    private static final Pattern DEFINITION = Pattern.compile("(?s)CREATE (?:TABLE|MATERIALIZED VIEW) (\\w+) AS\\s+(.*)");

    public List<String> statements(Map<String, String> variables)
    {
        String text = VARIABLE.matcher(read().replaceAll("(?m)^--.*$", ""))
                .replaceAll(variable -> Matcher.quoteReplacement(requireNonNull(variables.get(variable.group(1)), variable.group())));
        return Splitter.on(';').trimResults().omitEmptyStrings().splitToList(text);
    }

    /**
     * The name and the query of each table or view that the script creates.
     */
    public SequencedMap<String, String> definitions(Map<String, String> variables)
    {
        SequencedMap<String, String> definitions = new LinkedHashMap<>();
        for (String statement : statements(variables)) {
            Matcher definition = DEFINITION.matcher(statement);
            verify(definition.matches(), "Not a definition: %s", statement);
            definitions.put(definition.group(1), definition.group(2));
        }
        return definitions;
    }

    public List<View> views(Map<String, String> variables)
    {
        return definitions(variables).entrySet().stream()
                .map(view -> new View(view.getKey(), view.getValue()))
                .collect(toImmutableList());
    }

    private String read()
    {
        try {
            return Resources.toString(Resources.getResource(resource), UTF_8);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
