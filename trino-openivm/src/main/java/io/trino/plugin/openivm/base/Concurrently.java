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

import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static io.trino.plugin.base.util.ExecutorUtil.processWithAdditionalThreads;

/**
 * Sends independent requests to a metastore or an object store at once, since each of them mostly waits.
 */
public final class Concurrently
{
    private Concurrently() {}

    /**
     * @return the results in the order of the inputs
     */
    public static <T, R> List<R> map(Collection<T> inputs, Function<T, R> request)
    {
        if (inputs.size() <= 1) {
            return inputs.stream().map(request).toList();
        }
        List<Callable<R>> tasks = inputs.stream().<Callable<R>>map(input -> () -> request.apply(input)).toList();
        try {
            return processWithAdditionalThreads(tasks, Thread::startVirtualThread);
        }
        catch (ExecutionException e) {
            throwIfUnchecked(e.getCause());
            throw new RuntimeException(e.getCause());
        }
    }
}
