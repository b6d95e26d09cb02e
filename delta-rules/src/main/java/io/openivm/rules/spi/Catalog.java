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

import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QueryPeriod;

import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * What the compiler asks the engine, while it compiles and never later. Failures propagate unchanged.
 */
public interface Catalog
{
    CatalogRelation resolve(TableName name, Optional<QueryPeriod> period);

    /**
     * The names and types of the columns of a query, as {@code DESCRIBE OUTPUT} gives them, in the session of the view.
     */
    List<Field> describe(Query query);

    FunctionTraits function(QualifiedName name);

    /**
     * Whether the engine has a function of this name.
     */
    boolean isBuiltin(QualifiedName name);

    /**
     * Whether a query of constants, which reads no table, runs without an error of its own.
     */
    boolean succeeds(Query query);

    /**
     * That of the view's session.
     */
    ZoneId timeZone();
}
