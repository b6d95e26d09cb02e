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

import static java.util.Objects.requireNonNull;

/**
 * A named column of a table, a view or a stage.
 */
public record Field(String name, SqlType type)
{
    public Field
    {
        requireNonNull(name, "name is null");
        requireNonNull(type, "type is null");
    }
}
