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
package io.trino.plugin.openivm.keyfilter;

import com.google.common.collect.Comparators;
import io.airlift.slice.Slice;

/**
 * The least and greatest of some values, as bytes that are ordered as the values are. Values that differ may have the same bytes.
 */
public record Span(Slice low, Slice high)
{
    public Span union(Span other)
    {
        return new Span(Comparators.min(low, other.low), Comparators.max(high, other.high));
    }
}
