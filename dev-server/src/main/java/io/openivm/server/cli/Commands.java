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
package io.openivm.server.cli;

import picocli.CommandLine;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

import static com.google.common.base.Throwables.getStackTraceAsString;

/**
 * What the commands of {@code bin/openivm} have in common.
 */
public final class Commands
{
    private Commands() {}

    /**
     * Runs a command and returns its exit status. A failure prints its message, or its whole trace if {@code OPENIVM_DEBUG} is set.
     */
    public static int execute(CommandLine command, String... arguments)
    {
        Locale.setDefault(Locale.US);
        return command
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpAutoWidth(true)
                .setExecutionExceptionHandler((failure, _, _) -> {
                    boolean trace = failure.getMessage() == null || System.getenv("OPENIVM_DEBUG") != null;
                    System.err.println("openivm: " + (trace ? getStackTraceAsString(failure) : failure.getMessage()));
                    return CommandLine.ExitCode.SOFTWARE;
                })
                .execute(arguments);
    }

    /**
     * Where data is kept between runs unless the user names a place: outside the clone, which a build cleans.
     */
    public static Path defaultDataDirectory(String name)
    {
        return Optional.ofNullable(System.getenv("XDG_DATA_HOME"))
                .map(Path::of)
                .orElseGet(() -> Path.of(System.getProperty("user.home"), ".local", "share"))
                .resolve("openivm", name);
    }
}
