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
package io.openivm.server;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What {@code product-tests/programs/install} installs, for tests and benchmarks to start.
 */
public final class InstalledPrograms
{
    private InstalledPrograms() {}

    public static Optional<Path> home(String name)
    {
        Path cache = Optional.ofNullable(System.getenv("XDG_CACHE_HOME")).map(Path::of).orElseGet(() -> Path.of(System.getProperty("user.home"), ".cache"));
        return Optional.of(cache.resolve("openivm", name)).filter(home -> Files.exists(home.resolve("recipe")));
    }

    /**
     * A file of {@code product-tests/programs}.
     */
    public static String launcher(String path)
    {
        return BuildOutput.home().resolve("product-tests/programs", path).toString();
    }
}
