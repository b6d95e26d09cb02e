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
package io.openivm.rules.derive;

import io.openivm.rules.tree.Plan;

import java.util.List;
import java.util.Optional;

/**
 * Knows the results of queries that were run before the statement that is being derived.
 */
public interface Surveyor
{
    Surveyor NONE = _ -> Optional.empty();

    /**
     * @param survey has one bigint column, which is never NULL
     * @return empty if it has not been run
     */
    Optional<List<Long>> valuesOf(Plan survey);
}
