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
package io.openivm.rules.stage;

import io.openivm.rules.derive.Surveyor;
import io.openivm.rules.spi.StageStatement;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Query;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Offers to derive a statement again, with the result of the first survey that its rules asked for.
 */
final class Narrowings
{
    private Narrowings() {}

    static Optional<StageStatement> offer(Function<Surveyor, Optional<StageStatement>> derive, Function<Plan, Query> print)
    {
        List<Plan> asked = new ArrayList<>();
        Optional<StageStatement> statement = derive.apply(survey -> {
            asked.add(survey);
            return Optional.empty();
        });
        // Each derivation makes columns of its own, so a survey is known by its text
        Optional<StageStatement.Narrowing> narrowing = asked.stream().findFirst().map(print).map(query -> new StageStatement.Narrowing(
                query,
                values -> derive.apply(survey -> Optional.of(values).filter(_ -> print.apply(survey).equals(query))).orElseThrow()));
        return statement.map(plain -> plain.withNarrowing(narrowing));
    }
}
