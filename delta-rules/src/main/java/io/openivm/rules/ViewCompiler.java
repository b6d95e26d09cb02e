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
package io.openivm.rules;

import io.openivm.rules.bind.Binder;
import io.openivm.rules.bind.QueryDependencies;
import io.openivm.rules.normalize.Normalizer;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.MaintenancePlan;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.rules.tree.BoundQuery;
import io.openivm.rules.tree.NotIncrementalException;

import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Locale.ENGLISH;

/**
 * View SQL in, maintenance plan out: bind, normalize, and cut into stages. Each refresh then derives and prints its statements.
 */
public final class ViewCompiler
{
    private ViewCompiler() {}

    /**
     * Any valid query has a plan. One without a delta plan gets the strategy full, with the reason.
     *
     * @throws BindingException if a name in the query no longer resolves
     */
    public static MaintenancePlan compile(ViewQuery view, Catalog catalog)
    {
        QueryDependencies dependencies = QueryDependencies.of(view, catalog);
        try {
            if (dependencies.sources().isEmpty() && !dependencies.externals().isEmpty()) {
                throw new NotIncrementalException(
                        "The query reads no Iceberg table of this catalog or of openivm.source-catalogs, so there are no snapshots to compare");
            }
            BoundQuery bound = Binder.bind(view, catalog);
            return new IncrementalPlan(new BoundQuery(Normalizer.normalize(bound.plan(), catalog), bound.names()));
        }
        catch (NotIncrementalException e) {
            WrittenQuery query = new WrittenQuery(view, dependencies.unversioned());
            List<Field> columns = catalog.describe(query.unpinned()).stream()
                    .map(field -> new Field(field.name().toLowerCase(ENGLISH), field.type()))
                    .collect(toImmutableList());
            return new FullPlan(query, columns, dependencies, e.getMessage());
        }
    }
}
