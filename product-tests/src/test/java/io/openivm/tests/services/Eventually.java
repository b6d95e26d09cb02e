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
package io.openivm.tests.services;

import org.junit.jupiter.api.function.Executable;

import java.time.Duration;
import java.time.Instant;

public final class Eventually
{
    private static final Duration TIMEOUT = Duration.ofMinutes(3);
    private static final Duration INTERVAL = Duration.ofMillis(500);

    private Eventually() {}

    public static void eventually(Executable check)
            throws InterruptedException
    {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (true) {
            try {
                check.execute();
                return;
            }
            catch (Throwable e) {
                if (Instant.now().isAfter(deadline)) {
                    throw new AssertionError("Still failing after " + TIMEOUT, e);
                }
            }
            Thread.sleep(INTERVAL);
        }
    }
}
