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

import io.trino.plugin.openivm.base.Cancellation;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Lets one refresh or tidying of a view run at a time in this process. It only saves work: commits guard themselves.
 */
public class ViewLocks
{
    private final Map<SchemaTableName, CompletableFuture<Void>> holders = new ConcurrentHashMap<>();

    public void runLocked(SchemaTableName view, Cancellation cancellation, Runnable work)
    {
        withLock(view, cancellation, () -> {
            work.run();
            return true;
        });
    }

    <T> T withLock(SchemaTableName view, Cancellation cancellation, Supplier<T> work)
    {
        CompletableFuture<Void> released = new CompletableFuture<>();
        CompletableFuture<Void> holder = holders.putIfAbsent(view, released);
        while (holder != null) {
            CompletableFuture<Void> wait = holder.copy();
            try (Cancellation.Registration _ = cancellation.onCancel(() -> wait.complete(null))) {
                wait.join();
            }
            cancellation.throwIfCancelled();
            holder = holders.putIfAbsent(view, released);
        }
        try {
            return work.get();
        }
        finally {
            holders.remove(view);
            released.complete(null);
        }
    }
}
