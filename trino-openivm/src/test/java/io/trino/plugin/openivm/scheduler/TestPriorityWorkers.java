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

import com.google.common.collect.ImmutableList;
import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.stream.IntStream;

import static com.google.common.util.concurrent.Uninterruptibles.putUninterruptibly;
import static java.util.Comparator.naturalOrder;
import static org.assertj.core.api.Assertions.assertThat;

final class TestPriorityWorkers
{
    @Test
    void testUrgentItemPassesThoseThatWait()
            throws InterruptedException
    {
        BlockingQueue<Integer> done = new SynchronousQueue<>();
        PriorityWorkers<Integer> workers = new PriorityWorkers<>("test-%s", 1, Comparator.<Integer>naturalOrder(), item -> putUninterruptibly(done, item));
        workers.addAll(IntStream.rangeClosed(1, 1000).boxed().toList());
        workers.addAll(ImmutableList.of(0));

        List<Integer> order = new ArrayList<>();
        while (order.size() <= 1000) {
            order.add(done.take());
        }
        workers.stop();
        assertThat(order.subList(0, 2)).containsExactlyInAnyOrder(0, 1);
    }
}
