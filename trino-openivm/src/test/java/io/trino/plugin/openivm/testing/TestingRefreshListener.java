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
package io.trino.plugin.openivm.testing;

import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

import static java.util.Objects.requireNonNull;

/**
 * Keeps the result of each view's last refresh, and lets a test act between the steps of one.
 */
public final class TestingRefreshListener
        implements RefreshListener
{
    private final Map<SchemaTableName, RefreshResult> results = new ConcurrentHashMap<>();
    private final Map<ViewStep, Runnable> actions = new ConcurrentHashMap<>();

    public RefreshResult lastResult(SchemaTableName view)
    {
        return requireNonNull(results.get(view), () -> "No refresh of " + view + " has finished");
    }

    /**
     * Runs the action once, on the thread of the next refresh to reach the step. If it throws, so does the step.
     */
    public void beforeStep(SchemaTableName view, String step, Runnable action)
    {
        actions.put(new ViewStep(view, step), action);
    }

    @Override
    public Observer started(RefreshRequest request)
    {
        return new Observer()
        {
            @Override
            public void stepStarted(String step)
            {
                Optional.ofNullable(actions.remove(new ViewStep(request.view(), step))).ifPresent(Runnable::run);
            }

            @Override
            public void finished(RefreshResult result)
            {
                results.put(request.view(), result);
            }
        };
    }

    private record ViewStep(SchemaTableName view, String step) {}
}
