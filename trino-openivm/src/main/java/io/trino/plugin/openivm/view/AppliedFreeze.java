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
package io.trino.plugin.openivm.view;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.airlift.json.JsonCodec;
import io.openivm.rules.spi.ClockUse;
import io.openivm.state.record.Frontier;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.airlift.json.JsonCodec.jsonCodec;
import static java.util.Objects.requireNonNull;

/**
 * The {@code frozen_where} that the last refresh went by. It is stored with the frontier.
 *
 * @param clockUse how finely the clock has to be watched for rows that thaw
 * @param partialStages the state tables that hold nothing for frozen rows
 */
public record AppliedFreeze(String predicate, ClockUse clockUse, Set<String> partialStages)
{
    private static final String ANNOTATION = "frozen";
    private static final JsonCodec<AppliedFreeze> CODEC = jsonCodec(AppliedFreeze.class);

    public AppliedFreeze
    {
        requireNonNull(predicate, "predicate is null");
        requireNonNull(clockUse, "clockUse is null");
        partialStages = ImmutableSet.copyOf(partialStages);
    }

    public static Optional<AppliedFreeze> of(Frontier frontier)
    {
        return Optional.ofNullable(frontier.annotations().get(ANNOTATION)).map(CODEC::fromJson);
    }

    public static ClockUse clockUseOf(Frontier frontier)
    {
        return of(frontier).map(AppliedFreeze::clockUse).orElse(ClockUse.NONE);
    }

    /**
     * Whether the property has been changed since the last refresh in a way that may thaw rows. Setting it for the first time thaws none.
     */
    public static boolean isOutdated(MaterializedView view)
    {
        return view.frontier().flatMap(AppliedFreeze::of).filter(applied -> !view.options().frozenWhere().equals(Optional.of(applied.predicate()))).isPresent();
    }

    public Map<String, String> toAnnotations()
    {
        return ImmutableMap.of(ANNOTATION, CODEC.toJson(this));
    }
}
