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

import com.google.common.collect.ImmutableList;
import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A compiled view. It is immutable and holds no snapshot, so it stays valid while the {@link Catalog} gives the same answers.
 */
public interface MaintenancePlan
{
    /**
     * The name of the last stage, whose table is the view.
     */
    String VIEW_STAGE = "view";

    String MISSING_ROW = "A row to retract is not in the stored state";

    String TOO_MANY_ROWS = "The change reaches too many rows to hold in memory, and has to be streamed";

    Strategy strategy();

    /**
     * Why the strategy is not incremental: the construct, and a rewrite where there is one.
     */
    Optional<String> reason();

    List<Field> columns();

    /**
     * Every stage after those that it reads. A plan whose strategy is full has one stage, which can only be rebuilt;
     * its query may name tables as the user wrote them, so it runs in the catalog, schema and path of the view.
     */
    List<Stage> stages();

    /**
     * Each place where the planner had an option, and what it did.
     */
    default List<StateChoice> choices()
    {
        return ImmutableList.of();
    }

    default StoredPlan stored()
    {
        return new StoredPlan(stages().stream().map(Stage::stored).toList(), Optional.of(choices()));
    }

    default MaintenancePlan replan(StoredPlan stored, Statistics statistics)
    {
        return replan(stored, statistics, ChoicePolicy.DEFAULT);
    }

    /**
     * The plan of the same query, with the earlier choices for every stage that the stored plan has, and new ones for the others.
     */
    MaintenancePlan replan(StoredPlan stored, Statistics statistics, ChoicePolicy policy);

    /**
     * The stages that stored format 1 kept for this query, provided that it gave them this signature. Otherwise none.
     */
    StoredPlan inFormat1(String signature);

    /**
     * For each stage, by its name, what it can take over from the stored plan.
     *
     * @param isIntact whether a stored stage's table still has the rows that the last refresh left
     * @param hasPast whether a source still has the version that the last refresh read
     */
    Map<String, Carryover> carryOver(StoredPlan stored, Predicate<StoredStage> isIntact, Predicate<Input.Source> hasPast);

    /**
     * The result of each pass of the planner, as indented trees.
     */
    String describe();

    /**
     * The fields read of each source.
     */
    Map<Input.Source, Set<String>> sources();

    Set<Input.External> externals();

    ClockUse clockUse();

    /**
     * Whether the result can change although no source and no clock filter did: by {@code random()}, a table function, an external table.
     */
    boolean isVolatile();

    /**
     * Whether the query can have several right answers, as with ties under a limit.
     */
    boolean isAmbiguous();

    /**
     * What those answers have in common, over the current version of the sources.
     */
    RightAnswers rightAnswers(Inputs inputs);

    /**
     * The view's own query over the current version of its sources, using no stage.
     */
    Query recompute(Inputs inputs);

    /**
     * The view's current rows, from the previous version of its stages and the changes of its sources, writing nothing.
     * Empty where one query cannot give them.
     */
    Optional<Query> currentRows(Inputs inputs);

    /**
     * The net rows that a refresh would add and remove: the view's columns and {@link Inputs#WEIGHT}, which is never zero.
     * Empty where one query cannot give them from the changes.
     */
    Optional<Query> pendingRows(Inputs inputs);
}
