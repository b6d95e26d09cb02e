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

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.RefreshListener;
import io.trino.plugin.openivm.refresh.RefreshRequest;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.spi.connector.SchemaTableName;

import java.time.Duration;
import java.util.Map;
import java.util.Set;

import static io.trino.cache.SafeCaches.buildNonEvictableCache;

/**
 * How long the steps of each view's last refresh on this coordinator took. A refresh with nothing to do does not count.
 */
public class RefreshTimes
        implements RefreshListener
{
    private static final int MAX_VIEWS = 100_000;

    private final Cache<SchemaTableName, Duration> times = buildNonEvictableCache(CacheBuilder.newBuilder().maximumSize(MAX_VIEWS));

    @Override
    public Observer started(RefreshRequest request)
    {
        return new Observer()
        {
            @Override
            public void finished(RefreshResult result)
            {
                if (result.decision().method() != Decision.Method.NOOP) {
                    times.put(request.view(), result.steps().stream().map(RefreshResult.Step::elapsed).reduce(Duration.ZERO, Duration::plus));
                }
            }
        };
    }

    /**
     * Leaves out the views whose time is not known.
     */
    Map<SchemaTableName, Duration> of(Set<SchemaTableName> views)
    {
        return times.getAllPresent(views);
    }
}
