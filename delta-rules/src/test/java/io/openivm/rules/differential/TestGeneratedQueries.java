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
package io.openivm.rules.differential;

import com.google.common.base.Throwables;
import io.airlift.log.Logger;
import io.openivm.rules.testing.RejectedQueryException;
import io.openivm.rules.testing.RunScript;
import io.openivm.rules.testing.ViewTester;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Refreshes views of random queries over random changes, and compares each with its query.
 * A longer run takes {@code -Dopenivm.generated.count=2000}, and {@code -Dopenivm.generated.seed} for its first seed.
 * A failing case is shrunk, printed and written to {@code target/generated}, as a script for {@link RunScript}.
 */
final class TestGeneratedQueries
{
    private static final Logger log = Logger.get(TestGeneratedQueries.class);
    private static final long FIRST_SEED = Long.getLong("openivm.generated.seed", 0);
    private static final int COUNT = Integer.getInteger("openivm.generated.count", 20);
    private static final int SHRINK_ATTEMPTS = Integer.getInteger("openivm.generated.shrink-attempts", 60);

    @Test
    void testViewsEqualTheirQueries()
            throws IOException
    {
        List<String> failures = new ArrayList<>();
        int rejected = 0;
        int empty = 0;
        for (long seed = FIRST_SEED; seed < FIRST_SEED + COUNT; seed++) {
            GeneratedCase generated = GeneratedCase.generate(seed);
            Outcome outcome = run(generated, seed);
            log.info("Seed %s: %s", seed, outcome);
            switch (outcome) {
                case Passed passed -> empty += passed.rows() == 0 ? 1 : 0;
                case Rejected _ -> rejected++;
                case Failed failed -> failures.add(report(generated, failed, seed));
            }
        }
        log.info("%s passed (%s of them empty at the end), %s failed, %s rejected by Trino", COUNT - rejected - failures.size(), empty, failures.size(), rejected);
        assertThat(failures).isEmpty();
        assertThat(rejected + empty).as("cases that showed little").isLessThanOrEqualTo(1 + COUNT / 2);
    }

    private static String report(GeneratedCase generated, Failed failure, long seed)
            throws IOException
    {
        int attempts = 0;
        int skipped = 0;
        while (attempts < SHRINK_ATTEMPTS) {
            Optional<GeneratedCase> candidate = generated.smaller().skip(skipped).findFirst();
            if (candidate.isEmpty()) {
                break;
            }
            attempts++;
            if (run(candidate.get(), seed) instanceof Failed failed && failed.cause().getClass() == failure.cause().getClass()) {
                generated = candidate.get();
                failure = failed;
            }
            else {
                skipped++;
            }
        }
        Path directory = Files.createDirectories(Path.of("target", "generated"));
        Files.writeString(directory.resolve(seed + ".sql"), generated.script());
        Files.writeString(directory.resolve(seed + ".txt"), Throwables.getStackTraceAsString(failure.cause()));
        return "Seed %s: %s%n%s".formatted(seed, failure.cause(), generated.script());
    }

    private static Outcome run(GeneratedCase generated, long seed)
    {
        ViewTester tester = ViewTester.given();
        if (seed % 16 == 0) {
            tester.checkReads();
        }
        try {
            return new Passed(tester.execute(generated.script()).rows().size());
        }
        catch (RejectedQueryException e) {
            return new Rejected(e.getMessage());
        }
        catch (RuntimeException | AssertionError | StackOverflowError e) {
            return new Failed(e);
        }
    }

    private sealed interface Outcome {}

    private record Passed(int rows)
            implements Outcome {}

    private record Rejected(String reason)
            implements Outcome {}

    private record Failed(Throwable cause)
            implements Outcome {}
}
