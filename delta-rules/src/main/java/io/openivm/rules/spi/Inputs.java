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

import io.trino.sql.tree.Relation;

import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The inputs of one refresh. The compiler never asks about an {@link Input.External}.
 */
public interface Inputs
{
    /**
     * A hidden bigint column of every relation that {@link #read} returns: +1 or -1 in {@link Version#CHANGES}, else 1.
     * A scan should read nothing when a dynamic filter on it admits no value.
     */
    String WEIGHT = "$weight";

    /**
     * A bigint that identifies a row in the {@link Version#PREVIOUS} version of a stage, where it is a hidden column.
     * In a row that a statement writes, it names a stored row to remove, or is NULL.
     */
    String STORED_ROW = "$stored_row";

    /**
     * In a row that a statement writes, how many copies of it to store, from zero up. Left out, it means one.
     */
    String COPIES = "$copies";

    /**
     * In a row that a statement writes, an array of booleans or NULL. It is not stored: the writer counts the rows that have each one set.
     */
    String FLAGS = "$ivm_flags";

    /**
     * A table or subquery with the input's fields under their present names and types, and the hidden columns.
     * A row that came and went may be in {@link Version#CHANGES} with both signs.
     */
    Relation read(Input input, Version version);

    Change change(Input input);

    /**
     * An estimate, which only affects speed.
     */
    long rows(Input input);

    /**
     * An estimate, which only affects speed.
     */
    OptionalLong distinctValues(Input input, String field);

    /**
     * For a field that holds dates or times, unless the change is within a few days or nothing is known. It only affects speed.
     * If the input has not changed, a change to one that it is joined with may reach any of its rows.
     */
    default Optional<Spread> spread(Input input, String field)
    {
        return Optional.empty();
    }

    /**
     * Whether the rows that the change adds seem to share no value of the field with those that it removes. It only affects speed.
     */
    default boolean isChangeDisjoint(Input input, String field)
    {
        return false;
    }

    /**
     * Whether it is certain that no row of this version has NULL in the field. Unlike the estimates, this decides results.
     */
    default boolean hasNoNulls(Input.State stage, Version version, String field)
    {
        return false;
    }

    /**
     * The time of the last refresh or of this one, in the view's time zone.
     */
    ZonedDateTime clock(Version version);
}
