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

import io.trino.plugin.openivm.client.StatementProgress;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.TrinoException;

import java.util.Map;

/**
 * Is told how refreshes go, on their own threads. Bind implementations in a Guice set.
 */
public interface RefreshListener
{
    /**
     * Called once for each refresh, before it waits for any other of the same view.
     */
    Observer started(RefreshRequest request);

    /**
     * Follows one refresh, which ends with one call of {@link #finished} or {@link #failed}.
     * Steps of independent stages overlap. If {@link #stepStarted} throws, the step fails.
     */
    interface Observer
    {
        /**
         * At the start of each attempt.
         *
         * @param catalog as the view's owner
         */
        default void loaded(ViewCatalog catalog, MaterializedView view) {}

        /**
         * @param step the name of a stage, or {@link RefreshResult#COMMIT_STEP}
         */
        default void stepStarted(String step) {}

        default void stepProgressed(String step, StatementProgress progress) {}

        default void stepFinished(RefreshResult.Step step) {}

        /**
         * @param violations for each expectation, the number of added rows that violate it
         */
        default void checked(Map<String, Long> violations) {}

        default void finished(RefreshResult result) {}

        default void failed(TrinoException failure) {}
    }
}
