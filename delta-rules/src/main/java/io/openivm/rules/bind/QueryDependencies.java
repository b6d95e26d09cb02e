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

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.CatalogRelation;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.ViewQuery;

import java.util.Map;
import java.util.Set;

/**
 * What a query reads, through ordinary views. Unlike a plan, this exists for every valid query.
 *
 * @param sources all the fields of each source, whether the query reads them or not
 * @param unversioned what the names without a version stand for
 * @param isVolatile whether the result can change although neither a source nor the date did
 */
public record QueryDependencies(
        Map<Input.Source, Set<String>> sources,
        Set<Input.External> externals,
        Map<TableName, CatalogRelation> unversioned,
        boolean readsDate,
        boolean isVolatile)
{
    public QueryDependencies
    {
        sources = ImmutableMap.copyOf(sources);
        externals = ImmutableSet.copyOf(externals);
        unversioned = ImmutableMap.copyOf(unversioned);
    }

    public static QueryDependencies of(ViewQuery view, Catalog catalog)
    {
        return new DependencyCollector(catalog).collect(view);
    }
}
