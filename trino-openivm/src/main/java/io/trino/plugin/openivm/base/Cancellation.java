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
package io.trino.plugin.openivm.base;

import io.trino.spi.TrinoException;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import static io.trino.spi.StandardErrorCode.USER_CANCELED;

/**
 * Tells work in progress to stop. The engine does not interrupt a procedure whose query was cancelled.
 */
public final class Cancellation
{
    private final Set<Runnable> actions = ConcurrentHashMap.newKeySet();
    private volatile boolean cancelled;

    public void cancel()
    {
        cancelled = true;
        actions.forEach(this::runOnce);
    }

    public boolean isCancelled()
    {
        return cancelled;
    }

    public void throwIfCancelled()
    {
        if (cancelled) {
            throw new TrinoException(USER_CANCELED, "The refresh was cancelled");
        }
    }

    /**
     * Runs the action on cancellation, or at once if that has happened, unless the registration is closed first.
     */
    public Registration onCancel(Runnable action)
    {
        actions.add(action);
        if (cancelled) {
            runOnce(action);
        }
        return () -> actions.remove(action);
    }

    private void runOnce(Runnable action)
    {
        if (actions.remove(action)) {
            action.run();
        }
    }

    public interface Registration
            extends AutoCloseable
    {
        @Override
        void close();
    }
}
