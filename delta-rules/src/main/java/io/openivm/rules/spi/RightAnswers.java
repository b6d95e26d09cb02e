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
package io.openivm.rules.spi;

import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * What is known of every right answer of a query that can have several.
 *
 * @param fixedColumns cut down to these columns, all right answers are the same bag. Empty if even their sizes may differ
 * @param candidates a bag that contains each right answer
 */
public record RightAnswers(Optional<List<Field>> fixedColumns, Optional<Query> candidates)
{
    public static final RightAnswers UNKNOWN = new RightAnswers(Optional.empty(), Optional.empty());

    public RightAnswers
    {
        requireNonNull(fixedColumns, "fixedColumns is null");
        requireNonNull(candidates, "candidates is null");
    }
}
