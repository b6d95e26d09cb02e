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
package io.trino.plugin.openivm.history;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

import static java.util.Objects.requireNonNull;

/**
 * One refresh, as it is shown and stored.
 *
 * @param outcome present once the refresh has finished
 * @param violations for each expectation that was checked, the number of added rows that violate it
 */
public record RefreshRecord(
        String id,
        Instant startedAt,
        Duration elapsed,
        String trigger,
        Status status,
        Optional<Outcome> outcome,
        Optional<Failure> failure,
        List<Step> steps,
        Map<String, Long> violations)
{
    public RefreshRecord
    {
        requireNonNull(id, "id is null");
        requireNonNull(startedAt, "startedAt is null");
        requireNonNull(elapsed, "elapsed is null");
        requireNonNull(trigger, "trigger is null");
        requireNonNull(status, "status is null");
        requireNonNull(outcome, "outcome is null");
        requireNonNull(failure, "failure is null");
        steps = ImmutableList.copyOf(steps);
        // The records of the first release have none
        violations = violations == null ? ImmutableMap.of() : ImmutableMap.copyOf(violations);
    }

    /**
     * Without any message that may quote data.
     */
    RefreshRecord redacted()
    {
        Optional<Failure> redacted = failure.map(known -> new Failure(known.errorCode(), known.redactedMessage(), known.redactedMessage()));
        return new RefreshRecord(id, startedAt, elapsed, trigger, status, outcome, redacted, steps, violations);
    }

    public enum Status
    {
        RUNNING,
        FINISHED,
        FAILED,
    }

    public record Outcome(String mode, String reasonCode, String reason, long rowsAdded, long rowsRemoved) {}

    /**
     * @param message may quote data that only the view's owner may see
     */
    public record Failure(String errorCode, String message, String redactedMessage)
    {
        public String messageFor(boolean owner)
        {
            return owner ? message : redactedMessage;
        }
    }

    public record Step(String name, Instant startedAt, Duration elapsed, Status status, Optional<Choice> choice, Optional<Statement> statement) {}

    public record Choice(String method, Optional<Duration> estimatedDelta, Optional<Duration> estimatedRecompute) {}

    public record Statement(String queryId, Duration cpu, long rowsRead, long bytesRead, OptionalDouble percentage) {}
}
