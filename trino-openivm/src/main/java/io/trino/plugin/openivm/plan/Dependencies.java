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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.airlift.json.JsonCodec;
import io.openivm.rules.spi.ClockUse;
import io.openivm.rules.spi.TableName;
import io.openivm.state.record.Frontier;

import java.util.List;
import java.util.Map;

import static io.airlift.json.JsonCodec.jsonCodec;
import static java.util.Objects.requireNonNull;

/**
 * What a plan rests on besides its sources. It is stored with the frontier, so that freshness takes no compilation.
 *
 * @param definition the fingerprint of the view's own definition
 * @param views the ordinary views that were inlined
 * @param functions the functions of catalogs that the query may call
 */
public record Dependencies(String definition, List<Fingerprinted> views, List<Fingerprinted> functions, ClockUse clockUse, boolean alwaysRuns)
{
    private static final String ANNOTATION = "dependencies";
    private static final JsonCodec<Dependencies> CODEC = jsonCodec(Dependencies.class);

    public Dependencies
    {
        requireNonNull(definition, "definition is null");
        views = ImmutableList.copyOf(views);
        functions = ImmutableList.copyOf(functions);
        requireNonNull(clockUse, "clockUse is null");
    }

    public record Fingerprinted(TableName name, String fingerprint) {}

    public static Dependencies of(Frontier frontier)
    {
        return CODEC.fromJson(frontier.annotations().get(ANNOTATION));
    }

    public Map<String, String> toAnnotations()
    {
        return ImmutableMap.of(ANNOTATION, CODEC.toJson(this));
    }
}
