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
package io.trino.plugin.openivm.scan;

import com.google.inject.Inject;
import io.trino.plugin.openivm.engine.FileReaders;
import io.trino.spi.type.TypeManager;

import java.util.concurrent.ConcurrentHashMap;

import static java.util.Objects.requireNonNull;

/**
 * Gives each scan its reader of files and its part in what the node remembers.
 */
public class ScanContexts
{
    private final FileReaders readers;
    private final TypeManager typeManager;
    private final FileFacts facts;
    private final LookupCache cache;

    @Inject
    public ScanContexts(FileReaders readers, TypeManager typeManager, FileFacts facts, LookupCache cache)
    {
        this.readers = requireNonNull(readers, "readers is null");
        this.typeManager = requireNonNull(typeManager, "typeManager is null");
        this.facts = requireNonNull(facts, "facts is null");
        this.cache = requireNonNull(cache, "cache is null");
    }

    SplitReader.Scan create()
    {
        return new SplitReader.Scan(readers.create(), typeManager, facts, cache.forScan(), new ConcurrentHashMap<>());
    }
}
