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

import com.google.common.base.Stopwatch;

import java.time.Duration;
import java.util.concurrent.Callable;

import static com.google.common.base.Throwables.throwIfUnchecked;

/**
 * Prints a line for a step, which grows a dot every other second while the step runs.
 */
public final class Progress
{
    private static final Duration TICK = Duration.ofSeconds(2);

    private Progress() {}

    public static void run(String description, Runnable step)
    {
        call(description, () -> {
            step.run();
            return null;
        });
    }

    public static <T> T call(String description, Callable<T> step)
    {
        System.out.print(description + " .");
        Stopwatch stopwatch = Stopwatch.createStarted();
        Thread ticker = Thread.startVirtualThread(Progress::tick);
        String outcome = " failed";
        try {
            T result = step.call();
            outcome = " %.1f s".formatted(stopwatch.elapsed().toMillis() / 1000.0);
            return result;
        }
        catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throwIfUnchecked(e);
            throw new RuntimeException(e.getMessage(), e);
        }
        finally {
            ticker.interrupt();
            System.out.println(outcome);
        }
    }

    private static void tick()
    {
        try {
            while (true) {
                Thread.sleep(TICK);
                System.out.print(".");
            }
        }
        catch (InterruptedException _) {
            // the step has ended
        }
    }
}
