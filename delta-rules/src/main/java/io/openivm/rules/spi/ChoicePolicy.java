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
package io.openivm.rules.spi;

import com.google.common.collect.ImmutableMap;

import java.util.Map;

/**
 * What may overrule the choices that are stored with a view.
 *
 * @param forced whether to take each of these options, wherever it is possible
 * @param reconsiders whether statistics may, if they are far from bearing a choice out
 */
public record ChoicePolicy(Map<StateOption, Boolean> forced, boolean reconsiders)
{
    public static final ChoicePolicy DEFAULT = forcing(ImmutableMap.of());

    public ChoicePolicy
    {
        forced = ImmutableMap.copyOf(forced);
    }

    public static ChoicePolicy forcing(Map<StateOption, Boolean> forced)
    {
        return new ChoicePolicy(forced, false);
    }

    public boolean keeps(StateChoice choice)
    {
        return !reconsiders && forced.getOrDefault(choice.option(), choice.isTaken()) == choice.isTaken();
    }
}
