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
package io.openivm.rules.testing;

/**
 * What a refresh is told about its inputs. Rules choose among their variants by it, and must be right whatever it is.
 */
public enum Estimates
{
    EXACT,
    /**
     * Every input claims to be empty.
     */
    TINY,
    /**
     * Every input claims to have ten million rows.
     */
    HUGE,
    /**
     * As {@link #HUGE} with smaller stages and few distinct values, and every source claims that it may have gained and lost rows, some of which came and went.
     */
    VAGUE,
    /**
     * Every input claims to have a thousand rows, out of so many values that a join seldom finds a match.
     */
    SPARSE,
}
