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

import java.util.List;

/**
 * What a name in a query stands for. The fields are those that it has now.
 */
public sealed interface CatalogRelation
{
    List<Field> fields();

    default List<String> fieldNames()
    {
        return fields().stream().map(Field::name).toList();
    }

    /**
     * @param readAs the name that {@link Inputs} reads it under
     */
    record Tracked(Input.Source source, TableName readAs, List<Field> fields)
            implements CatalogRelation {}

    record Untracked(Input.External external, List<Field> fields)
            implements CatalogRelation {}

    /**
     * An ordinary view, which the compiler inlines.
     */
    record View(ViewQuery query, List<Field> fields)
            implements CatalogRelation {}
}
