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

import io.openivm.rules.spi.Change;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.Version;
import io.openivm.rules.tree.Sql;
import io.trino.sql.QueryUtil;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Table;

import java.util.List;
import java.util.Optional;

import static com.google.common.base.Preconditions.checkArgument;
import static io.openivm.rules.tree.Sql.NOWHERE;

/**
 * How a user's own query reads a materialized view that a plan reads. Only a refresh can ask for versions under the view's name.
 */
sealed interface Upstream
{
    /**
     * @param stored the version as a refresh would name it
     */
    Relation read(Table stored, Version version);

    default Change change(Change stored)
    {
        return stored;
    }

    /**
     * Its stored rows, under the name that is for its owner.
     */
    record Stored(TableName alias)
            implements Upstream
    {
        @Override
        public Relation read(Table stored, Version version)
        {
            return new Table(NOWHERE, alias.toQualifiedName(), stored.getQueryPeriod().orElseThrow(), Optional.empty());
        }
    }

    /**
     * Whatever a read of its name returns, which has no other version.
     */
    record ByName(List<String> columns)
            implements Upstream
    {
        @Override
        public Relation read(Table stored, Version version)
        {
            checkArgument(version == Version.CURRENT, "Only the current version can be read by name");
            return QueryUtil.subquery(Selects.weighted(new Table(NOWHERE, stored.getName()), columns, Sql.bigint(1)));
        }
    }

    /**
     * As it would be after a refresh.
     *
     * @param changedRows a guess at the size of its pending change
     * @param repeatable whether evaluating its queries again is sure to give the same rows
     */
    record Refreshed(Stored storage, List<String> columns, Query currentRows, Query pendingRows, long changedRows, boolean repeatable)
            implements Upstream
    {
        @Override
        public Relation read(Table stored, Version version)
        {
            return switch (version) {
                case PREVIOUS -> storage.read(stored, version);
                case CURRENT -> QueryUtil.subquery(Selects.weighted(QueryUtil.subquery(currentRows), columns, Sql.bigint(1)));
                case CHANGES -> Selects.unionAll(
                        Selects.weighted(storage.read(stored, version), columns, QueryUtil.quotedIdentifier(Inputs.WEIGHT)),
                        Selects.unitWeights(pendingRows, columns));
            };
        }

        @Override
        public Change change(Change stored)
        {
            return new Change(stored.added() + changedRows, stored.removed() + changedRows, true);
        }
    }
}
