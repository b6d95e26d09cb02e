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
package io.trino.plugin.openivm.pipeline;

import io.trino.spi.TrinoException;

import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

/**
 * Which other views are refreshed with the one that a call names.
 */
public enum Cascade
{
    NONE,
    UPSTREAM,
    DOWNSTREAM,
    BOTH;

    public static Cascade parse(String text)
    {
        return Stream.of(values())
                .filter(cascade -> cascade.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "Unknown cascade '%s': use 'none', 'upstream', 'downstream' or 'both'".formatted(text)));
    }
}
