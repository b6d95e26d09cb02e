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
package io.openivm.rules.tree;

import com.google.common.collect.ImmutableList;

import java.util.List;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * A query as a plan.
 *
 * @param names the name of each output of the plan, as the view has it
 */
public record BoundQuery(Plan plan, List<String> names)
{
    public BoundQuery
    {
        names = ImmutableList.copyOf(names);
        checkArgument(plan.outputs().size() == names.size(), "names and outputs differ in number");
    }
}
