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

import io.trino.sql.tree.Query;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A query that measures what metadata cannot tell about the changes of a stage's inputs. It gives one row of bigints.
 *
 * @param work what the query costs, in the units of {@link StageEstimate}
 * @param bestCase the smallest sizes that it could find
 * @param reader the sizes, from its row
 */
public record ChangeSurvey(Query query, double work, Map<Input, ChangeSize> bestCase, Function<List<Long>, Map<Input, ChangeSize>> reader) {}
