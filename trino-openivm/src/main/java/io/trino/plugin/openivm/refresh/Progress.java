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

import com.google.common.collect.ImmutableList;
import io.airlift.log.Logger;
import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.cost.StageChoice;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;

/**
 * Times the steps of one refresh, and tells its observers.
 */
final class Progress
{
    private static final Logger log = Logger.get(Progress.class);

    private final List<RefreshListener.Observer> observers;
    private final List<RefreshResult.Step> steps = new CopyOnWriteArrayList<>();

    Progress(Set<RefreshListener> listeners, RefreshRequest request)
    {
        observers = listeners.stream().map(listener -> listener.started(request)).collect(toImmutableList());
    }

    /**
     * For work that is no refresh, and has no observers.
     */
    Progress()
    {
        observers = ImmutableList.of();
    }

    void loaded(ViewCatalog catalog, MaterializedView view)
    {
        tell(observer -> observer.loaded(catalog, view));
    }

    RunningStep start(String name, Optional<StageChoice> choice)
    {
        observers.forEach(observer -> observer.stepStarted(name));
        return new RunningStep(name, choice);
    }

    void checked(Map<String, Long> violations)
    {
        tell(observer -> observer.checked(violations));
    }

    RefreshResult finished(Decision decision, long rowsAdded, long rowsRemoved)
    {
        RefreshResult result = new RefreshResult(decision, rowsAdded, rowsRemoved, ImmutableList.sortedCopyOf(comparing(RefreshResult.Step::startedAt), steps));
        tell(observer -> observer.finished(result));
        return result;
    }

    void failed(TrinoException failure)
    {
        tell(observer -> observer.failed(failure));
    }

    /**
     * A step that is never finished has failed.
     */
    final class RunningStep
    {
        private final String name;
        private final Optional<StageChoice> choice;
        private final Instant start = Instant.now();
        private volatile Optional<StatementProgress> statement = Optional.empty();

        private RunningStep(String name, Optional<StageChoice> choice)
        {
            this.name = name;
            this.choice = choice;
        }

        void progressed(StatementProgress progress)
        {
            statement = Optional.of(progress);
            tell(observer -> observer.stepProgressed(name, progress));
        }

        Optional<StatementProgress> statement()
        {
            return statement;
        }

        Duration elapsed()
        {
            return Duration.between(start, Instant.now());
        }

        void finish(Duration elapsed)
        {
            RefreshResult.Step step = new RefreshResult.Step(name, start, elapsed, choice, statement);
            steps.add(step);
            tell(observer -> observer.stepFinished(step));
        }
    }

    private void tell(Consumer<RefreshListener.Observer> event)
    {
        for (RefreshListener.Observer observer : observers) {
            try {
                event.accept(observer);
            }
            catch (RuntimeException | Error e) {
                log.warn(e, "Refresh observer failed");
            }
        }
    }
}
