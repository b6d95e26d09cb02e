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

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.cost.StageChoice;
import io.trino.plugin.openivm.history.RefreshRecord.Failure;
import io.trino.plugin.openivm.history.RefreshRecord.Outcome;
import io.trino.plugin.openivm.history.RefreshRecord.Statement;
import io.trino.plugin.openivm.history.RefreshRecord.Status;
import io.trino.plugin.openivm.history.RefreshRecord.Step;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.refresh.StatementFailedException;
import io.trino.plugin.openivm.refresh.Trigger;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * Builds the record of one refresh as it goes.
 */
final class RunningRefresh
        implements RefreshListener.Observer
{
    private static final int MAX_MESSAGE_LENGTH = 2000;

    private final String id = UUID.randomUUID().toString();
    private final Trigger trigger;
    private final Clock clock;
    private final Instant startedAt;
    private final BiConsumer<RefreshRecord, Optional<Loaded>> onEnd;

    private final List<Step> finishedSteps = new ArrayList<>();
    private final Map<String, Step> runningSteps = new LinkedHashMap<>();
    private Map<String, Long> violations = ImmutableMap.of();
    private volatile Optional<Loaded> loaded = Optional.empty();

    record Loaded(ViewCatalog catalog, MaterializedView view) {}

    /**
     * @param onEnd is also given the view, if the refresh has shown that it exists
     */
    RunningRefresh(Trigger trigger, Clock clock, BiConsumer<RefreshRecord, Optional<Loaded>> onEnd)
    {
        this.trigger = requireNonNull(trigger, "trigger is null");
        this.clock = requireNonNull(clock, "clock is null");
        this.onEnd = requireNonNull(onEnd, "onEnd is null");
        this.startedAt = clock.instant();
    }

    String id()
    {
        return id;
    }

    RefreshRecord soFar()
    {
        return toRecord(Status.RUNNING, Optional.empty(), Optional.empty());
    }

    @Override
    public void loaded(ViewCatalog catalog, MaterializedView view)
    {
        loaded = Optional.of(new Loaded(catalog, view));
    }

    @Override
    public synchronized void stepStarted(String step)
    {
        Step failed = runningSteps.put(step, new Step(step, clock.instant(), Duration.ZERO, Status.RUNNING, Optional.empty(), Optional.empty()));
        if (failed != null) {
            finishedSteps.add(unfinished(failed, Status.FAILED, clock.instant()));
        }
    }

    @Override
    public synchronized void stepProgressed(String step, StatementProgress progress)
    {
        runningSteps.computeIfPresent(step, (_, running) ->
                new Step(step, running.startedAt(), progress.elapsed(), Status.RUNNING, running.choice(), Optional.of(toStatement(progress))));
    }

    @Override
    public synchronized void stepFinished(RefreshResult.Step step)
    {
        runningSteps.remove(step.name());
        Optional<RefreshRecord.Choice> choice = step.choice().map(RunningRefresh::toChoice);
        finishedSteps.add(new Step(step.name(), step.startedAt(), step.elapsed(), Status.FINISHED, choice, step.statement().map(RunningRefresh::toStatement)));
    }

    @Override
    public synchronized void checked(Map<String, Long> violations)
    {
        this.violations = ImmutableMap.copyOf(violations);
    }

    @Override
    public void finished(RefreshResult result)
    {
        Decision decision = result.decision();
        String mode = decision.method().name().toLowerCase(ENGLISH);
        Outcome outcome = new Outcome(mode, decision.code().code(), shorten(decision.reason()), result.rowsAdded(), result.rowsRemoved());
        onEnd.accept(toRecord(Status.FINISHED, Optional.of(outcome), Optional.empty()), loaded);
    }

    @Override
    public void failed(TrinoException failure)
    {
        TrinoException redacted = failure instanceof StatementFailedException detailed ? detailed.redacted() : failure;
        Failure recorded = new Failure(failure.getErrorCode().getName(), shorten(failure.getMessage()), shorten(redacted.getMessage()));
        onEnd.accept(toRecord(Status.FAILED, Optional.empty(), Optional.of(recorded)), Optional.empty());
    }

    private synchronized RefreshRecord toRecord(Status status, Optional<Outcome> outcome, Optional<Failure> failure)
    {
        Instant now = clock.instant();
        // A step that outlasts its refresh was given up
        Status unfinished = status == Status.RUNNING ? Status.RUNNING : Status.FAILED;
        List<Step> steps = Stream.concat(
                        finishedSteps.stream(),
                        runningSteps.values().stream()
                                .map(step -> unfinished(step, unfinished, now)))
                .sorted(comparing(Step::startedAt))
                .collect(toImmutableList());
        Duration elapsed = Duration.between(startedAt, now);
        return new RefreshRecord(id, startedAt, elapsed, trigger.name().toLowerCase(ENGLISH), status, outcome, failure, steps, violations);
    }

    private static Step unfinished(Step step, Status status, Instant now)
    {
        return new Step(step.name(), step.startedAt(), Duration.between(step.startedAt(), now), status, step.choice(), step.statement());
    }

    private static RefreshRecord.Choice toChoice(StageChoice choice)
    {
        return new RefreshRecord.Choice(choice.method().code(), choice.costs().map(StageChoice.Costs::delta), choice.costs().map(StageChoice.Costs::recompute));
    }

    private static Statement toStatement(StatementProgress progress)
    {
        return new Statement(progress.queryId(), progress.cpu(), progress.inputRows(), progress.inputBytes(), progress.percentage());
    }

    private static String shorten(String message)
    {
        return Ascii.truncate(message, MAX_MESSAGE_LENGTH, "...");
    }
}
