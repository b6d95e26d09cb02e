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
package io.trino.plugin.openivm.live;

import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Version;
import io.trino.plugin.openivm.source.PlanInputs;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Table;

import java.time.ZonedDateTime;
import java.util.Map;
import java.util.OptionalLong;

import static java.util.Objects.requireNonNull;

/**
 * The inputs of a plan for a query that is not a refresh's.
 */
record ReaderInputs(PlanInputs stored, Map<Input, Upstream> upstream)
        implements Inputs
{
    ReaderInputs
    {
        requireNonNull(stored, "stored is null");
        upstream = ImmutableMap.copyOf(upstream);
    }

    @Override
    public Relation read(Input input, Version version)
    {
        Table table = stored.read(input, version);
        return upstream.containsKey(input) ? upstream.get(input).read(table, version) : table;
    }

    @Override
    public Change change(Input input)
    {
        Change change = stored.change(input);
        return upstream.containsKey(input) ? upstream.get(input).change(change) : change;
    }

    @Override
    public long rows(Input input)
    {
        return stored.rows(input);
    }

    @Override
    public OptionalLong distinctValues(Input input, String field)
    {
        return stored.distinctValues(input, field);
    }

    @Override
    public ZonedDateTime clock(Version version)
    {
        return stored.clock(version);
    }
}
