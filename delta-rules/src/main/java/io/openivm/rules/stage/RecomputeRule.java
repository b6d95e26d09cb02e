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

import com.google.common.collect.ImmutableList;
import io.openivm.rules.derive.Delta;
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.derive.Probe;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;

import java.util.List;
import java.util.Optional;

import static io.openivm.rules.spi.Version.CURRENT;
import static io.openivm.rules.spi.Version.PREVIOUS;
import static io.openivm.rules.tree.Plans.columnsOf;
import static io.openivm.rules.tree.Plans.concat;
import static io.openivm.rules.tree.Plans.copiesOf;
import static io.openivm.rules.tree.Plans.rename;
import static io.openivm.rules.tree.Plans.select;
import static io.openivm.rules.tree.Sql.TRUE;

/**
 * The general rule, for any operator {@code f} that treats each key's rows alone. With {@code K} the keys in {@code ΔR}:
 * <pre>
 * Δf(R) = f(R' ⋉ K) - stored ⋉ K
 * </pre>
 * It retracts what is stored, not what a second evaluation would give, so the operator may have several right answers.
 *
 * @param inputKeys the keys in the operator's input; none means that it is recomputed whole
 * @param retained the same keys in its output
 */
record RecomputeRule(Plan.Unary definition, List<Column> inputKeys, List<Column> retained)
        implements StageRule
{
    @Override
    public String name()
    {
        return inputKeys.isEmpty() ? "recompute and compare" : "recompute affected keys";
    }

    @Override
    public List<Column> keys(Layout layout)
    {
        return retained;
    }

    @Override
    public boolean readsEverything()
    {
        return inputKeys.isEmpty();
    }

    @Override
    public Optional<Plan> writes(Derivation derivation, Layout layout)
    {
        Optional<OwnRows> ownRows = definition instanceof Plan.Window window && !inputKeys.isEmpty() ? OwnRows.of(window, layout) : Optional.empty();
        if (ownRows.isPresent()) {
            return ownRows.orElseThrow().writes(derivation, Optional.empty());
        }
        return derivation.delta(definition.input()).map(delta -> writes(delta, derivation, layout));
    }

    Plan writes(Delta delta, Derivation derivation, Layout layout)
    {
        Plan stored = layout.stored(layout.columns());
        if (inputKeys.isEmpty()) {
            return RowDiff.between(derivation.versions().whole(definition, CURRENT), stored, layout);
        }
        Plan affected = affectedKeys(delta.cancelled().plan(), inputKeys, ImmutableList.of());
        Probe input = derivation.lookups().inGroups(definition.input(), CURRENT, inputKeys, affected, affected.outputs(), TRUE);
        Probe replaced = derivation.lookups().inGroups(stored, PREVIOUS, retained, affected, affected.outputs(), TRUE);
        return OnePass.writes(definition, input, replaced, affected, layout).orElseGet(() ->
                RowDiff.between(definition.withInput(select(input.join(affected), definition.input().outputs())), replaced.join(affected), layout));
    }

    /**
     * The distinct keys under columns of their own, then the aggregates.
     */
    static Plan affectedKeys(Plan changes, List<Column> keys, List<Assignment> aggregates)
    {
        return new Plan.Shared("affected", rename(new Plan.Aggregate(changes, keys, aggregates), concat(copiesOf(keys), columnsOf(aggregates))));
    }
}
