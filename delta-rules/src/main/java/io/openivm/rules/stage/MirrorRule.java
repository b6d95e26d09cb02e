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
import io.openivm.rules.derive.Derivation;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;

import java.util.List;
import java.util.Optional;

/**
 * Keeps a copy of the rows and columns that the view needs of a relation without snapshots, by comparing at every refresh.
 * The copy has diffs like any table, so the rest of the plan stays incremental.
 */
record MirrorRule(Plan definition)
        implements StageRule
{
    @Override
    public String name()
    {
        return "mirror";
    }

    @Override
    public List<Column> retained()
    {
        return ImmutableList.of();
    }

    @Override
    public List<Column> keys(Layout layout)
    {
        return layout.columns();
    }

    @Override
    public boolean readsEverything()
    {
        return true;
    }

    @Override
    public Optional<Plan> writes(Derivation derivation, Layout layout)
    {
        return Optional.of(RowDiff.between(derivation.versions().whole(definition, Version.CURRENT), layout.stored(layout.columns()), layout));
    }
}
