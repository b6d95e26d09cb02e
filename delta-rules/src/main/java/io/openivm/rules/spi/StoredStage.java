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
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;

import java.util.List;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * What a stage's table holds, and the choices that were made for it. It is stored with the view.
 *
 * @param signature is the same for two stages exactly when one can carry on in the other's table
 * @param rows the signature of its bag of rows, whichever columns they have
 * @param columns the signature of each field's values, by the field's name, in the table's order
 * @param lookupFields the fields that stored rows are found by
 */
public record StoredStage(String name, String signature, String rows, Map<String, String> columns, List<String> lookupFields)
{
    public StoredStage
    {
        requireNonNull(name, "name is null");
        requireNonNull(signature, "signature is null");
        requireNonNull(rows, "rows is null");
        columns = ImmutableMap.copyOf(columns);
        lookupFields = ImmutableList.copyOf(lookupFields);
    }

    public boolean isView()
    {
        return name.equals(MaintenancePlan.VIEW_STAGE);
    }

    /**
     * Whether the other stage can be kept in this one's table as it is. The view's own table also fixes the order of its fields.
     */
    public boolean hasTableOf(StoredStage other)
    {
        return signature.equals(other.signature) && columns.equals(other.columns) && isView() == other.isView()
                && (!isView() || Iterables.elementsEqual(columns.keySet(), other.columns.keySet()));
    }
}
