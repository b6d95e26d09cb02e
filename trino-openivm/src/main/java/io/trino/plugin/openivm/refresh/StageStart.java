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

import io.openivm.rules.spi.Carryover;
import io.openivm.state.record.StatePosition;
import io.trino.plugin.openivm.source.TableChange;

import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * What a stage has when a refresh begins.
 *
 * @param table the table of the carryover's origin or of the view's frozen rows, at the snapshot that the last refresh left
 * @param position where the frontier has that table, unless it is the view's own
 */
public record StageStart(Carryover carryover, Optional<TableChange> table, Optional<StatePosition> position)
{
    public StageStart
    {
        requireNonNull(carryover, "carryover is null");
        requireNonNull(table, "table is null");
        requireNonNull(position, "position is null");
    }
}
