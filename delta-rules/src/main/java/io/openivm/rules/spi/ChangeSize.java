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

import com.google.common.collect.ImmutableMap;

import java.util.Map;

/**
 * What the change of an input comes to in the fields that a stage reads. It only ever affects speed.
 *
 * @param netRows the rows that are left once equal rows of opposite sign have cancelled
 * @param distinctValues among the changed rows, for those fields and computed keys for which it was measured
 */
public record ChangeSize(long netRows, Map<String, Long> distinctValues)
{
    public ChangeSize
    {
        distinctValues = ImmutableMap.copyOf(distinctValues);
    }
}
