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
package io.trino.plugin.openivm.plan;

import com.google.common.collect.Streams;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.openivm.state.record.ViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition;

import java.util.List;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;

public final class Fingerprints
{
    private static final int LENGTH = 32;

    private Fingerprints() {}

    /**
     * Covers what decides the rows of a view, and not its comments or properties.
     */
    public static String of(ViewDefinition view)
    {
        return of(Streams.concat(
                        Stream.of(view.sql(), view.catalog().orElse(""), view.schema().orElse(""), view.owner().orElse(""), view.timeZone()),
                        view.path().stream().flatMap(element -> Stream.of(element.catalog(), element.schema())))
                .toList());
    }

    public static String of(ConnectorViewDefinition view)
    {
        return of(Streams.concat(
                        Stream.of(view.getOriginalSql(), view.getCatalog().orElse(""), view.getSchema().orElse(""), view.getOwner().orElse("")),
                        view.getColumns().stream().flatMap(column -> Stream.of(column.getName(), column.getType().getId())),
                        view.getPath().stream().flatMap(element -> Stream.of(element.getCatalogName(), element.getSchemaName())))
                .toList());
    }

    static String of(List<String> parts)
    {
        Hasher hasher = Hashing.sha256().newHasher();
        parts.forEach(part -> hasher.putInt(part.length()).putString(part, UTF_8));
        return hasher.hash().toString().substring(0, LENGTH);
    }
}
