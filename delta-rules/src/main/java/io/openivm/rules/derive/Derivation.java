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

import io.openivm.rules.spi.Inputs;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.Expression;

import java.util.Optional;

import static io.openivm.rules.tree.Plans.identities;
import static java.util.Objects.requireNonNull;

/**
 * The delta of a plan of stateless operators, by one rule for each operator. An operator that needs state is a stage,
 * which the plan reads as a table. A delta that is known to be empty is left out, and with it every term that it is a factor of.
 */
public final class Derivation
{
    private final Leaves leaves;
    private final Estimates estimates;
    private final Versions versions;
    private final Lookups lookups;

    public Derivation(Inputs inputs, Leaves leaves)
    {
        this(inputs, leaves, Surveyor.NONE);
    }

    public Derivation(Inputs inputs, Leaves leaves, Surveyor surveyor)
    {
        this.leaves = requireNonNull(leaves, "leaves is null");
        this.estimates = new Estimates(inputs);
        this.versions = new Versions(inputs, leaves, estimates);
        this.lookups = new Lookups(leaves, versions, estimates, surveyor);
    }

    public Estimates estimates()
    {
        return estimates;
    }

    public Versions versions()
    {
        return versions;
    }

    public Lookups lookups()
    {
        return lookups;
    }

    /**
     * The delta has the outputs of the plan, and a weight.
     */
    public Optional<Delta> delta(Plan plan)
    {
        return switch (plan) {
            case Plan.Scan scan -> leaves.changes(scan);
            case Plan.Values _ -> Optional.empty();
            case Plan.Project project -> delta(project.input()).map(input -> LinearRules.project(project, input));
            case Plan.Unnest unnest -> delta(unnest.input()).map(input -> LinearRules.unnest(unnest, input));
            case Plan.UnionAll union -> LinearRules.union(union, this);
            case Plan.Filter filter -> FilterRule.apply(filter, this);
            case Plan.InnerJoin join -> InnerJoinRule.apply(join, this);
            case Plan.OuterJoin join when SingleMatchRule.appliesTo(join) -> SingleMatchRule.apply(join, Marks.BOTH, this);
            case Plan.OuterJoin join -> OuterJoinRule.apply(join, this);
            case Plan.MarkJoin join -> delta(join, Marks.BOTH);
            case Plan.Aggregate distinct when distinct.aggregates().isEmpty() -> delta(distinct.input()).map(rows -> DistinctRule.apply(distinct, rows, this));
            case Plan.Aggregate _, Plan.Window _, Plan.TopN _, Plan.MatchRecognize _, Plan.Shared _ -> {
                throw new IllegalArgumentException("not cut into a stage: " + plan.getClass().getSimpleName());
            }
        };
    }

    /**
     * The same, where rows that fail the predicate may be left out.
     */
    Optional<Delta> deltaUnder(Expression predicate, Plan plan)
    {
        return switch (plan) {
            case Plan.MarkJoin join -> delta(join, Marks.keptBy(predicate, join.mark()));
            case Plan.Project project when project.assignments().equals(identities(project.outputs())) -> {
                yield deltaUnder(predicate, project.input()).map(input -> LinearRules.project(project, input));
            }
            default -> delta(plan);
        };
    }

    private Optional<Delta> delta(Plan.MarkJoin join, Marks marks)
    {
        if (SingleMatchRule.appliesTo(join)) {
            return SingleMatchRule.apply(join, marks, this);
        }
        return FlippedKeysRule.appliesTo(join, this) ? FlippedKeysRule.apply(join, marks, this) : MarkJoinRule.apply(join, marks, this);
    }
}
