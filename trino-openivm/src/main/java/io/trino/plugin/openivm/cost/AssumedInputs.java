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
package io.trino.plugin.openivm.cost;

import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Spread;
import io.openivm.rules.spi.Version;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;

import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static java.util.Objects.requireNonNull;

/**
 * Inputs of which some are as a statement that has not run would leave them.
 */
public final class AssumedInputs
        implements Inputs
{
    private final Inputs inputs;
    private final Map<Input, Change> changes = new HashMap<>();
    private final Map<Input, Long> rows = new HashMap<>();
    private final Map<Input, Query> contents = new HashMap<>();

    public AssumedInputs(Inputs inputs)
    {
        this.inputs = requireNonNull(inputs, "inputs is null");
    }

    public void assumeChange(Input input, Change change)
    {
        changes.put(input, change);
    }

    public void assumeRows(Input input, long count)
    {
        rows.put(input, count);
    }

    /**
     * For a stage that has no table to read yet.
     */
    public void assumeContents(Input input, Query query)
    {
        contents.put(input, query);
        rows.put(input, 0L);
        changes.put(input, Change.NONE);
    }

    public boolean isChangeAssumed(Input input)
    {
        return changes.containsKey(input);
    }

    @Override
    public Relation read(Input input, Version version)
    {
        return contents.containsKey(input) ? QueryUtil.subquery(contents.get(input)) : inputs.read(input, version);
    }

    @Override
    public Change change(Input input)
    {
        return changes.containsKey(input) ? changes.get(input) : inputs.change(input);
    }

    @Override
    public long rows(Input input)
    {
        return rows.containsKey(input) ? rows.get(input) : inputs.rows(input);
    }

    @Override
    public OptionalLong distinctValues(Input input, String field)
    {
        return contents.containsKey(input) ? OptionalLong.empty() : inputs.distinctValues(input, field);
    }

    @Override
    public Optional<Spread> spread(Input input, String field)
    {
        return inputs.spread(input, field);
    }

    @Override
    public ZonedDateTime clock(Version version)
    {
        return inputs.clock(version);
    }
}
