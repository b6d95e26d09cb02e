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
package io.openivm.state.record;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static java.util.Objects.requireNonNull;

/**
 * All that is stored about a view, in the properties of its table.
 *
 * @param generation counts the commits of this record
 * @param snapshot the snapshot that the last of them added
 * @param frontier empty until the first refresh
 * @param inherited only until then
 */
public record ViewRecord(long generation, RecordedSnapshot snapshot, ViewDefinition definition, Optional<Frontier> frontier, Optional<Inheritance> inherited)
{
    private static final String FORMAT_VERSION = "2";
    // A record of version 1 is one of version 2 with fewer fields
    private static final Set<String> READABLE_VERSIONS = ImmutableSet.of("1", FORMAT_VERSION);
    private static final String FORMAT_VERSION_PROPERTY = "openivm.format-version";
    private static final String RECORD_PROPERTY = "openivm.view";

    public ViewRecord
    {
        requireNonNull(snapshot, "snapshot is null");
        requireNonNull(definition, "definition is null");
        requireNonNull(frontier, "frontier is null");
        requireNonNull(inherited, "inherited is null");
    }

    /**
     * The frontier that the next refresh starts from, which may be that of the query before this one.
     */
    public Optional<Frontier> lastFrontier()
    {
        return frontier.or(() -> inherited.map(Inheritance::frontier));
    }

    /**
     * Whether these are the properties of a view's table, in any format.
     */
    public static boolean isView(Map<String, String> tableProperties)
    {
        return tableProperties.containsKey(FORMAT_VERSION_PROPERTY);
    }

    /**
     * Empty for an ordinary table.
     *
     * @throws UnreadableRecordException if the record is damaged or in a newer format
     */
    public static Optional<ViewRecord> of(Map<String, String> tableProperties)
    {
        if (!isView(tableProperties)) {
            return Optional.empty();
        }
        String version = tableProperties.get(FORMAT_VERSION_PROPERTY);
        if (!READABLE_VERSIONS.contains(version)) {
            throw new UnreadableRecordException(
                    "The view is stored in format version %s, and this release supports only up to version %s. Upgrade the plugin".formatted(version, FORMAT_VERSION));
        }
        String json = tableProperties.get(RECORD_PROPERTY);
        if (json == null) {
            throw new UnreadableRecordException("The stored record is damaged: table property %s is missing".formatted(RECORD_PROPERTY));
        }
        return Optional.of(RecordJson.read(json, ViewRecord.class));
    }

    public Map<String, String> toProperties()
    {
        return ImmutableMap.of(FORMAT_VERSION_PROPERTY, FORMAT_VERSION, RECORD_PROPERTY, RecordJson.write(this));
    }
}
