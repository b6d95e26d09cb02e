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
package io.trino.plugin.openivm;

import io.opentelemetry.sdk.trace.data.SpanData;
import io.trino.plugin.openivm.testing.AbstractTestInSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

import java.util.List;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

// The query runner keeps the spans of its last query, and only if no other ran beside it
@Isolated
final class TestTracing
        extends AbstractTestInSchema
{
    @Test
    void testRefreshesAreTracedUnderTheCall()
    {
        execute("CREATE TABLE t AS SELECT 1 AS v", "CREATE MATERIALIZED VIEW a AS SELECT v FROM t", "CREATE MATERIALIZED VIEW b AS SELECT v FROM a");
        execute("CALL system.refresh_schema('${schema}')");
        List<SpanData> spans = schema.trino().queryRunner().getSpans().stream().sorted(comparingLong(SpanData::getStartEpochNanos)).toList();

        List<SpanData> refreshes = spans.stream().filter(span -> span.getName().equals("openivm.refresh")).toList();
        assertThat(refreshes).extracting(span -> span.getAttributes().get(stringKey("trino.table"))).containsExactly("a", "b");
        for (SpanData refresh : refreshes) {
            assertThat(refresh.getParentSpanContext().isValid()).isTrue();
            assertThat(refresh.getTraceId()).isEqualTo(refreshes.getFirst().getTraceId());
            assertThat(spans)
                    .filteredOn(span -> span.getParentSpanId().equals(refresh.getSpanId()) && span.getName().equals("openivm.step"))
                    .extracting(span -> span.getAttributes().get(stringKey("openivm.step")))
                    .containsExactly("view", "commit");
        }
    }
}
