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
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Futures;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.testing.RejectedQueryException;
import io.openivm.rules.testing.RunScript;
import io.openivm.rules.testing.ViewTester;
import io.trino.operator.window.RangeFraming;
import io.trino.spi.type.VariantType;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Plans.concat;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.concurrent.Executors.newFixedThreadPool;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Refreshes views of random queries over random changes, and compares each with its query.
 * Where the planner has choices, a case runs with some or all of them forced one way, and again with each forced the other way.
 * A longer run takes {@code -Dopenivm.generated.count=20000}, and {@code -Dopenivm.generated.seed} for its first seed.
 * It goes on past failures, and writes each outcome to {@code target/generated/progress.txt}.
 * A failing case is shrunk, printed and written beside that, as a script for {@link RunScript}.
 */
final class TestGeneratedQueries
{
    private static final long FIRST_SEED = Long.getLong("openivm.generated.seed", 0);
    private static final int COUNT = Integer.getInteger("openivm.generated.count", 24);
    private static final int SHRINK_ATTEMPTS = Integer.getInteger("openivm.generated.shrink-attempts", 60);
    private static final int THREADS = Integer.getInteger("openivm.generated.threads", 1);
    private static final Path DIRECTORY = Path.of("target", "generated");

    @Test
    void testViewsEqualTheirQueries()
            throws IOException, InterruptedException
    {
        Files.createDirectories(DIRECTORY);
        List<Callable<Outcome>> cases = LongStream.range(FIRST_SEED, FIRST_SEED + COUNT).<Callable<Outcome>>mapToObj(seed -> () -> runAndRecord(seed)).toList();
        List<Outcome> outcomes;
        try (ExecutorService executor = newFixedThreadPool(THREADS)) {
            outcomes = Lists.transform(executor.invokeAll(cases), Futures::getUnchecked);
        }
        assertThat(outcomes).filteredOn(Failed.class::isInstance).isEmpty();
        assertThat(outcomes.stream().filter(outcome -> outcome instanceof Passed passed && passed.rows() > 0).count())
                .as("cases from seed %s that ended with rows", FIRST_SEED)
                .isGreaterThanOrEqualTo(COUNT / 4);
    }

    private static Outcome runAndRecord(long seed)
            throws IOException
    {
        GeneratedCase generated = GeneratedCase.generate(seed);
        Outcome outcome = run(generated, seed);
        String line = "%s %s%n".formatted(seed, outcome.toString().lines().findFirst().orElseThrow());
        Files.writeString(DIRECTORY.resolve("progress.txt"), line, CREATE, APPEND);
        return outcome instanceof Failed failed ? report(generated, failed, seed) : outcome;
    }

    @Test
    void testEveryOverloadHasACall()
    {
        Random random = new Random(0);
        assertThat(concat(Overloads.SCALARS, Overloads.AGGREGATES))
                .filteredOn(overload -> Overloads.call(overload, "c", random).isEmpty())
                .extracting(overload -> overload.getCanonicalName() + overload.getSignature())
                .isEmpty();
    }

    private static Failed report(GeneratedCase generated, Failed failure, long seed)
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

        Files.writeString(DIRECTORY.resolve(seed + ".sql"), failure.script());
        Files.writeString(DIRECTORY.resolve(seed + ".txt"), Throwables.getStackTraceAsString(failure.cause()));
        return new Failed(failure.cause(), "-- Seed %s%n%s".formatted(seed, failure.script()));
    }

    private static Outcome run(GeneratedCase generated, long seed)
    {
        SplittableRandom random = new SplittableRandom(seed);
        boolean takesAll = random.nextBoolean();
        Set<StateOption> taken = Stream.of(StateOption.values()).filter(_ -> takesAll || random.nextBoolean()).collect(toImmutableSet());
        Outcome outcome = run(generated, seed, taken);
        return outcome instanceof Passed passed && passed.hadChoices() ? run(generated, seed, Sets.complementOf(taken, StateOption.class)) : outcome;
    }

    private static Outcome run(GeneratedCase generated, long seed, Set<StateOption> taken)
    {
        String choices = Stream.of(StateOption.values()).map(option -> option.code() + (taken.contains(option) ? "=always" : "=never")).collect(joining(", "));
        String script = "CHOOSE %s;\n%s".formatted(choices, generated.script());
        ViewTester tester = ViewTester.given();
        if (seed % 17 == 0) {
            tester.checkReads();
        }
        try {
            return new Passed(tester.execute(script).rows().size(), !tester.plan().choices().isEmpty());
        }
        catch (RejectedQueryException e) {
            return new Rejected(e.getMessage());
        }
        catch (RuntimeException | AssertionError | StackOverflowError e) {
            return isFaultOfTrino(e) ? new Rejected(e.getMessage()) : new Failed(e, script);
        }
    }

    /**
     * Trino 483 applies the offset of a block twice when it groups by a variant, looks past the partition for a frame
     * that wraps around midnight, and gives more characters from {@code to_base} than its type has.
     */
    private static boolean isFaultOfTrino(Throwable failure)
    {
        Set<String> faulty = ImmutableSet.of(VariantType.class.getName(), RangeFraming.class.getName());
        return Stream.of(failure.getStackTrace()).map(StackTraceElement::getClassName).anyMatch(faulty::contains)
                || String.valueOf(failure.getMessage()).startsWith("Character count exceeds length limit 64");
    }

    private sealed interface Outcome {}

    private record Passed(int rows, boolean hadChoices)
            implements Outcome {}

    private record Rejected(String reason)
            implements Outcome {}

    private record Failed(Throwable cause, String script)
            implements Outcome {}
}
