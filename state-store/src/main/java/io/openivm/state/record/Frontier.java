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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;

import java.time.Instant;
import java.util.List;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * What the stored rows of a view reflect.
 *
 * @param states the state table of each stage but the last, by the stage's name
 * @param clock the instant that the query's clock functions stood for
 * @param annotations what else the next refresh needs to know, such as fingerprints of functions and past timings
 */
public record Frontier(
        List<SourcePosition> sources,
        Map<String, StatePosition> states,
        String planSignature,
        String compilerVersion,
        String trinoVersion,
        Instant clock,
        Instant refreshedAt,
        Map<String, String> annotations)
{
    public Frontier
    {
        sources = ImmutableList.copyOf(sources);
        states = ImmutableMap.copyOf(states);
        requireNonNull(planSignature, "planSignature is null");
        requireNonNull(compilerVersion, "compilerVersion is null");
        requireNonNull(trinoVersion, "trinoVersion is null");
        requireNonNull(clock, "clock is null");
        requireNonNull(refreshedAt, "refreshedAt is null");
        annotations = ImmutableMap.copyOf(annotations);
    }

    public Frontier withSources(List<SourcePosition> positions)
    {
        return new Frontier(positions, states, planSignature, compilerVersion, trinoVersion, clock, refreshedAt, annotations);
    }

    public Frontier withAnnotations(Map<String, String> changed)
    {
        Map<String, String> all = ImmutableMap.<String, String>builder().putAll(annotations).putAll(changed).buildKeepingLast();
        return new Frontier(sources, states, planSignature, compilerVersion, trinoVersion, clock, refreshedAt, all);
    }
}
