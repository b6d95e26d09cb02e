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
package io.openivm.rules.testing;

import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Stage;
import io.openivm.rules.spi.StageStatement;

import java.util.List;
import java.util.Optional;

/**
 * The ways to update a stage. {@code -Dopenivm.update-method} chooses one for the tests that do not.
 */
enum UpdateMethod
{
    DELTA,
    STREAMED_DELTA,
    RECOMPUTE;

    Optional<StageStatement> statement(Stage stage, Inputs inputs, List<Stage> readers)
    {
        return switch (this) {
            case DELTA -> stage.update(inputs, readers);
            case STREAMED_DELTA -> stage.streamedUpdate(inputs);
            case RECOMPUTE -> Optional.of(stage.recompute(inputs));
        };
    }
}
