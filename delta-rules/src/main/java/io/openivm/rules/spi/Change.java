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

import static com.google.common.base.Preconditions.checkArgument;

/**
 * How an input changed, from its metadata.
 *
 * @param added an estimate of the rows of weight +1; zero promises that there are none
 * @param removed an estimate of the rows of weight -1; zero promises that there are none
 * @param transients whether a row that is in neither version may show with both signs, as in a diff summed over several ranges
 */
public record Change(long added, long removed, boolean transients)
{
    public static final Change NONE = new Change(0, 0);

    public Change
    {
        checkArgument(added >= 0 && removed >= 0, "row counts are negative");
    }

    public Change(long added, long removed)
    {
        this(added, removed, added > 0 && removed > 0);
    }

    public boolean isEmpty()
    {
        return added == 0 && removed == 0;
    }

    public long rows()
    {
        return added + removed;
    }
}
