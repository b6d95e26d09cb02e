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

import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Plan;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Where the rows of a scan come from.
 */
public interface Leaves
{
    Plan rows(Plan.Scan scan, Version version);

    Optional<Delta> changes(Plan.Scan scan);

    default boolean hasNoNulls(Plan.Scan scan, Version version, Column column)
    {
        return false;
    }

    /**
     * Every input is a table that is up to date.
     *
     * @param areReadAsTheyAre whether no other rows will be put in the place of a scan
     */
    record Tables(Inputs inputs, boolean areReadAsTheyAre)
            implements Leaves
    {
        public Tables(Inputs inputs)
        {
            this(inputs, false);
        }

        @Override
        public boolean hasNoNulls(Plan.Scan scan, Version version, Column column)
        {
            return areReadAsTheyAre && scan.input() instanceof Input.State stage && inputs.hasNoNulls(stage, version, scan.fields().get(column));
        }

        @Override
        public Plan rows(Plan.Scan scan, Version version)
        {
            return new Plan.Scan(scan.input(), version, scan.fields());
        }

        @Override
        public Optional<Delta> changes(Plan.Scan scan)
        {
            Change change = inputs.change(scan.input());
            if (change.isEmpty()) {
                return Optional.empty();
            }
            Map<Column, String> fields = new LinkedHashMap<>(scan.fields());
            fields.put(Delta.newWeight(), Inputs.WEIGHT);
            Plan rows = new Plan.Scan(scan.input(), Version.CHANGES, fields);
            return Optional.of(new Delta(rows, change.removed() == 0, change.transients() ? Delta.Form.MAY_HAVE_PHANTOMS : Delta.Form.PHANTOM_FREE));
        }
    }
}
