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
package io.trino.plugin.openivm.refresh;

import io.trino.plugin.openivm.source.ReasonCode;

import java.time.Duration;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * How a refresh goes about its work, and why.
 */
public record Decision(Method method, ReasonCode code, String reason, Optional<Estimates> estimates)
{
    public static final String UP_TO_DATE = "No source has changed";

    public Decision
    {
        requireNonNull(method, "method is null");
        requireNonNull(code, "code is null");
        requireNonNull(reason, "reason is null");
        requireNonNull(estimates, "estimates is null");
    }

    static Decision full(ReasonCode code, String reason)
    {
        return new Decision(Method.FULL, code, reason, Optional.empty());
    }

    static Decision noop(ReasonCode code, String reason)
    {
        return new Decision(Method.NOOP, code, reason, Optional.empty());
    }

    public enum Method
    {
        INCREMENTAL,
        FULL,
        NOOP,
    }

    public record Estimates(Duration incremental, Duration full) {}
}
