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

import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.trino.sql.tree.QualifiedName;

import java.util.Optional;

import static java.util.Locale.ENGLISH;

/**
 * A column as a query can name it. Trino ignores the case of a name even when it is quoted, but keeps it for the fields of row types.
 */
record NamedColumn(Optional<QualifiedName> relation, Optional<String> name, Column column)
{
    static NamedColumn unqualified(Optional<String> name, Column column)
    {
        return new NamedColumn(Optional.empty(), name, column);
    }

    /**
     * A new column, whose hint is its name if it has one.
     */
    static NamedColumn create(Optional<String> name, String hint, SqlType type)
    {
        return unqualified(name, Column.create(name.orElse(hint), type));
    }

    NamedColumn withColumn(Column column)
    {
        return new NamedColumn(relation, name, column);
    }

    Optional<String> lowerCaseName()
    {
        return name.map(value -> value.toLowerCase(ENGLISH));
    }

    boolean belongsTo(QualifiedName prefix)
    {
        return relation.isPresent() && relation.get().hasSuffix(prefix);
    }

    boolean answersTo(QualifiedName reference)
    {
        return lowerCaseName().equals(Optional.of(reference.getSuffix())) && reference.getPrefix().map(this::belongsTo).orElse(true);
    }
}
