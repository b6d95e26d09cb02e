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

import org.junit.jupiter.api.Test;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

final class TestHeapPressure
{
    @Test
    void testReliefOnlyAboveTheLimitAndUntilClosed()
            throws Exception
    {
        // Listeners are told in the order in which they were added
        BlockingQueue<String> relieved = new LinkedBlockingQueue<>();
        new HeapPressure(0, () -> relieved.add("closed")).close();
        try (HeapPressure _ = new HeapPressure(Runtime.getRuntime().maxMemory(), () -> relieved.add("below"));
                HeapPressure _ = new HeapPressure(0, () -> relieved.add("above"))) {
            System.gc();
            assertThat(relieved.poll(1, MINUTES)).isEqualTo("above");
        }
    }
}
