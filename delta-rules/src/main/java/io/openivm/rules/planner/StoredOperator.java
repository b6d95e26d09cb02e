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
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableList;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.tree.Assignment;
import io.openivm.rules.tree.Plan;

import java.util.List;

/**
 * An operator whose rows are stored, over stateless operators and scans.
 *
 * @param id how the scans of later operators name it
 * @param visible what its readers see, in terms of its outputs
 * @param names the field that each of those is read as
 * @param readerKeys the fields that its reader looks rows up by, if that is why it is stored
 */
record StoredOperator(String id, Plan operator, List<Assignment> visible, List<String> names, List<String> readerKeys)
{
    StoredOperator
    {
        visible = ImmutableList.copyOf(visible);
        names = ImmutableList.copyOf(names);
        readerKeys = ImmutableList.copyOf(readerKeys);
    }

    StoredOperator(String id, Plan operator, List<Assignment> visible, List<String> names)
    {
        this(id, operator, visible, names, ImmutableList.of());
    }

    boolean isView()
    {
        return id.equals(MaintenancePlan.VIEW_STAGE);
    }
}
