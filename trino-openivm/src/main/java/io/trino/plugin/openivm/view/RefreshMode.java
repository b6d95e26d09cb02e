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
package io.trino.plugin.openivm.view;

import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;

import java.util.stream.Stream;

public enum RefreshMode
{
    /**
     * Whichever is expected to be cheaper.
     */
    AUTO,
    /**
     * The delta plan. As the property of a view it recomputes when it must; as the argument of a call it fails instead.
     */
    INCREMENTAL,
    /**
     * Rebuilds the rows and all state.
     */
    FULL;

    public static RefreshMode parse(String text, ErrorCodeSupplier errorCode)
    {
        return Stream.of(values())
                .filter(mode -> mode.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new TrinoException(errorCode, "Unknown refresh mode '%s': use 'auto', 'incremental' or 'full'".formatted(text)));
    }
}
