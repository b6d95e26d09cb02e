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

import io.openivm.rules.tree.Column;
import io.trino.sql.tree.QualifiedName;

import java.util.Optional;

import static java.util.Locale.ENGLISH;

/**
 * A column as a query can name it. Names are in lower case, since Trino ignores their case even when they are quoted.
 */
record NamedColumn(Optional<QualifiedName> relation, Optional<String> name, Column column)
{
    NamedColumn
    {
        name = name.map(value -> value.toLowerCase(ENGLISH));
    }

    static NamedColumn unqualified(Optional<String> name, Column column)
    {
        return new NamedColumn(Optional.empty(), name, column);
    }

    NamedColumn withColumn(Column column)
    {
        return new NamedColumn(relation, name, column);
    }

    boolean belongsTo(QualifiedName prefix)
    {
        return relation.isPresent() && relation.get().hasSuffix(prefix);
    }

    boolean answersTo(QualifiedName reference)
    {
        return name.equals(Optional.of(reference.getSuffix())) && reference.getPrefix().map(this::belongsTo).orElse(true);
    }
}
