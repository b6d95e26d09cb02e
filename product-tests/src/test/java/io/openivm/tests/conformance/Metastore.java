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
package io.openivm.tests.conformance;

import io.openivm.server.BuildOutput;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;

/**
 * The metastores that the documentation names.
 */
enum Metastore
{
    POSTGRESQL("jdbc"),
    REST("rest"),
    REST_WITHOUT_LOCATIONS("rest"),
    HIVE("hive"),
    NESSIE("nessie"),
    GLUE("glue");

    private static final Optional<String> WHOLE_SUITE = Optional.ofNullable(System.getProperty("openivm.conformance"));

    private final String example;

    Metastore(String example)
    {
        this.example = example;
    }

    /**
     * Those whose names match {@code -Dopenivm.conformance}; without it, the given ones.
     */
    static List<Metastore> chosenOr(Metastore... quick)
    {
        return WHOLE_SUITE
                .map(pattern -> Stream.of(values()).filter(metastore -> metastore.toString().matches(pattern)).toList())
                .orElse(List.of(quick));
    }

    String catalog()
    {
        return "lake_" + this;
    }

    Path exampleFile()
    {
        return BuildOutput.home().resolve("etc/catalog/examples", example + ".properties");
    }

    /**
     * What only a commit to the table sends. On Hive it is the request for the lock, which would keep a rival out.
     */
    Pattern commitTo(String schema, String table)
    {
        return Pattern.compile((this == HIVE ? "(?s)\\x04lock.{0,100}%s.{0,10}%s\\b" : "/%s(\\.db)?/%s(-\\w+)?/metadata/").formatted(schema, table));
    }

    @Override
    public String toString()
    {
        return name().toLowerCase(ENGLISH);
    }
}
