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
package io.trino.plugin.openivm.source;

import static java.util.Locale.ENGLISH;

/**
 * Why a refresh ran as it did. The lower-case names are part of the user interface, so they never change.
 */
public enum ReasonCode
{
    UP_TO_DATE,
    /**
     * Sources have new snapshots with the same rows.
     */
    COMPACTION,
    SOURCES_CHANGED,

    FIRST_REFRESH,
    REQUESTED,
    STRATEGY,
    SOURCE_REPLACED,
    COLUMN_CHANGED,
    DEFINITION_CHANGED,
    VIEW_CHANGED,
    FUNCTION_CHANGED,
    /**
     * A new version of the compiler lays out state differently.
     */
    PLAN_CHANGED,
    SNAPSHOT_EXPIRED,
    FOREIGN_WRITE,
    STATE_LOST,
    DATE_CHANGED,
    COST,
    INCREMENTAL_FAILED;

    public String code()
    {
        return name().toLowerCase(ENGLISH);
    }
}
