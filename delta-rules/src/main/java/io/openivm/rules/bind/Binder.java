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
package io.openivm.rules.bind;

import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;

import java.util.List;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * Turns the text of a view into a plan. Trino has analyzed the text before, so its rules are followed here but not checked again.
 */
public final class Binder
{
    private Binder() {}

    /**
     * @throws NotIncrementalException if no plan stands for the query
     * @throws BindingException if the query names a column that its table no longer has
     */
    public static BoundQuery bind(ViewQuery view, Catalog catalog)
    {
        RelationBinder binder = new RelationBinder(catalog);
        BoundRelation result = binder.bindView(view);
        Plan plan = SizeLimits.checkOperators(result.visible());
        ClockConversions.check(plan, binder.types(), catalog.timeZone());
        List<String> names = IntStream.range(0, result.fields().size())
                .mapToObj(index -> result.fields().get(index).lowerCaseName().orElse("_col" + index))
                .collect(toImmutableList());
        return new BoundQuery(plan, names);
    }
}
