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
package io.trino.plugin.openivm.scheduler;

import com.google.common.collect.ImmutableMap;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * What it rests on that a view and those under it have nothing to do. While all of it holds, the view need not be opened again.
 *
 * @param viewVersion the {@linkplain SourceVersions#versionOf version} of the view's own table
 * @param sources the version of every table and view under it
 * @param until when the day turns for one of the views that reads the date
 */
record Watch(String viewVersion, Map<SchemaTableName, String> sources, Instant until)
{
    Watch
    {
        requireNonNull(viewVersion, "viewVersion is null");
        sources = ImmutableMap.copyOf(sources);
        requireNonNull(until, "until is null");
    }
}
