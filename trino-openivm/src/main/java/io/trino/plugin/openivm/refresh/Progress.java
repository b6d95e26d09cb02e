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
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;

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

    RefreshResult.Step step(String name, Optional<StageChoice> choice, Function<Consumer<StatementProgress>, Optional<StatementProgress>> work)
    {
        observers.forEach(observer -> observer.stepStarted(name));
        Instant start = Instant.now();
        Optional<StatementProgress> statement = work.apply(progress -> tell(observer -> observer.stepProgressed(name, progress)));
        RefreshResult.Step step = new RefreshResult.Step(name, start, Duration.between(start, Instant.now()), choice, statement);
        steps.add(step);
        tell(observer -> observer.stepFinished(step));
        return step;
    }

    void checked(Map<String, Long> violations)
    {
        tell(observer -> observer.checked(violations));
    }

    RefreshResult finished(Decision decision, long rowsAdded, long rowsRemoved)
    {
        RefreshResult result = new RefreshResult(decision, rowsAdded, rowsRemoved, steps);
        tell(observer -> observer.finished(result));
        return result;
    }

    void failed(TrinoException failure)
    {
        tell(observer -> observer.failed(failure));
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
