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

import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * Whether an option was taken at one place of a query. It is stored with the view.
 *
 * @param site a signature of that place, by which a later compilation finds the choice
 * @param subject that place, for people to read
 * @param gain what the option was estimated to be worth, where 1 is just enough. Absent if something else decided
 */
public record StateChoice(StateOption option, String site, String subject, boolean isTaken, Optional<Double> gain, String reason)
{
    public StateChoice
    {
        requireNonNull(option, "option is null");
        requireNonNull(site, "site is null");
        requireNonNull(subject, "subject is null");
        requireNonNull(gain, "gain is null");
        requireNonNull(reason, "reason is null");
    }

    public String describe()
    {
        return "%s %s for %s: %s".formatted(option.code(), isTaken ? "taken" : "not taken", subject, reason);
    }
}
