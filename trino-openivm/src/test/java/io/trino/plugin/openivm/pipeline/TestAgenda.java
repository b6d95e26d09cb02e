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
package io.trino.plugin.openivm.pipeline;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.MutableGraph;
import io.trino.spi.connector.SchemaTableName;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;

final class TestAgenda
{
    @Test
    void testLongestPathStartsFirst()
    {
        Agenda agenda = agenda(1, ImmutableMap.of("a", 5, "b", 1, "c", 9, "d", 1, "e", 1, "f", 1), "b>c", "d>e", "d>f");
        assertThat(runOneByOne(agenda)).containsExactly("b", "c", "a", "d", "e", "f");
    }

    @Test
    void testWithoutTimesTheDeepestPathStartsFirst()
    {
        Agenda agenda = agenda(1, ImmutableMap.of(), "a>b", "a>c", "a>d", "x>y", "y>z");
        assertThat(runOneByOne(agenda)).startsWith("x");
    }

    @Test
    void testViewStartsAsSoonAsItsInputsAreDone()
    {
        Agenda agenda = agenda(4, ImmutableMap.of(), "a>c", "b>c", "a>d");
        assertThat(start(agenda)).containsExactly("a", "b");
        assertThat(finish(agenda, "a")).containsExactly("d");
        assertThat(finish(agenda, "b")).containsExactly("c");
    }

    @Test
    void testShortViewsPassLongOnes()
    {
        Agenda agenda = agenda(3, ImmutableMap.of("long1", 60, "long2", 50, "long3", 40, "short1", 1, "short2", 1, "short3", 1), "short1>short3");
        assertThat(start(agenda)).containsExactly("long1", "long2", "short1");
        assertThat(finish(agenda, "short1")).containsExactly("short2");
        // One slot is enough for them
        assertThat(finish(agenda, "long2")).containsExactly("long3");
        assertThat(finish(agenda, "short2")).containsExactly("short3");
    }

    @Test
    void testNoSlotIsKeptIdle()
    {
        Agenda agenda = agenda(2, ImmutableMap.of("long1", 60, "long2", 50, "long3", 40, "short", 1), "long1>short");
        assertThat(start(agenda)).containsExactly("long1", "long2");
        assertThat(finish(agenda, "long1")).containsExactly("short");
        assertThat(finish(agenda, "short")).containsExactly("long3");
    }

    @Test
    void testFailureHoldsBackOnlyTheViewsAbove()
    {
        Agenda agenda = agenda(1, ImmutableMap.of(), "a>b", "b>c", "x>c", "x>y");
        assertThat(start(agenda)).containsExactly("a");
        agenda.end(name("a"), false);
        assertThat(runOneByOne(agenda)).containsExactly("x", "y");
        assertThat(agenda.unfinished()).containsExactlyInAnyOrder(name("a"), name("b"), name("c"));
    }

    private static Agenda agenda(int slots, Map<String, Integer> seconds, String... edges)
    {
        MutableGraph<SchemaTableName> graph = GraphBuilder.directed().build();
        Map<SchemaTableName, Duration> times = new HashMap<>();
        seconds.forEach((view, time) -> times.put(name(view), Duration.ofSeconds(time)));
        times.keySet().forEach(graph::addNode);
        for (String edge : edges) {
            List<String> ends = Splitter.on('>').splitToList(edge);
            graph.putEdge(name(ends.getFirst()), name(ends.getLast()));
        }
        return new Agenda(graph, times, slots);
    }

    private static List<String> runOneByOne(Agenda agenda)
    {
        List<String> order = new ArrayList<>();
        while (!agenda.isOver()) {
            order.add(getOnlyElement(start(agenda)));
            agenda.end(name(order.getLast()), true);
        }
        return order;
    }

    private static List<String> finish(Agenda agenda, String view)
    {
        agenda.end(name(view), true);
        return start(agenda);
    }

    private static List<String> start(Agenda agenda)
    {
        return agenda.start().stream().map(SchemaTableName::getTableName).toList();
    }

    private static SchemaTableName name(String view)
    {
        return new SchemaTableName("test", view);
    }
}
