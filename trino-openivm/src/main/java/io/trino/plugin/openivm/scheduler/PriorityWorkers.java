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
package io.trino.plugin.openivm.scheduler;

import io.airlift.concurrent.BoundedExecutor;

import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Consumer;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.Executors.newCachedThreadPool;

/**
 * Works on a limited number of items at once. The least of those that wait goes first.
 */
final class PriorityWorkers<T>
{
    private final ExecutorService threads;
    private final Executor executor;
    private final Queue<T> waiting;
    private final Consumer<T> work;

    PriorityWorkers(String threadName, int concurrency, Comparator<T> order, Consumer<T> work)
    {
        this.threads = newCachedThreadPool(daemonThreadsNamed(threadName));
        this.executor = new BoundedExecutor(threads, concurrency);
        this.waiting = new PriorityBlockingQueue<>(concurrency, order);
        this.work = requireNonNull(work, "work is null");
    }

    void addAll(List<T> items)
    {
        waiting.addAll(items);
        items.forEach(_ -> executor.execute(() -> work.accept(waiting.remove())));
    }

    void stop()
    {
        threads.shutdown();
    }
}
