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
package io.trino.plugin.openivm.base;

import com.google.common.collect.ImmutableMap;
import io.airlift.units.Duration;
import org.junit.jupiter.api.Test;

import java.util.Map;

import static io.airlift.configuration.testing.ConfigAssertions.assertFullMapping;
import static io.airlift.configuration.testing.ConfigAssertions.assertRecordedDefaults;
import static io.airlift.configuration.testing.ConfigAssertions.recordDefaults;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

final class TestBackgroundConfig
{
    @Test
    void testDefaults()
    {
        assertRecordedDefaults(recordDefaults(BackgroundConfig.class)
                .setUser("openivm")
                .setMaxHistory(100)
                .setMaxPipelineConcurrency(4)
                .setSchedulerPaused(false)
                .setMaxSchedulerConcurrency(2)
                .setDiscoveryInterval(new Duration(1, MINUTES))
                .setUpkeepEnabled(true)
                .setUpkeepDelay(new Duration(10, SECONDS))
                .setUpkeepInterval(new Duration(1, HOURS))
                .setSnapshotRetention(new Duration(1, HOURS))
                .setRecentSnapshots(32)
                .setLeftoverRetention(new Duration(24, HOURS)));
    }

    @Test
    void testExplicitPropertyMappings()
    {
        Map<String, String> properties = ImmutableMap.<String, String>builder()
                .put("openivm.background-user", "service")
                .put("openivm.history.max-refreshes", "7")
                .put("openivm.pipeline.max-concurrency", "8")
                .put("openivm.scheduler.paused", "true")
                .put("openivm.scheduler.max-concurrency", "9")
                .put("openivm.scheduler.discovery-interval", "2m")
                .put("openivm.upkeep.enabled", "false")
                .put("openivm.upkeep.delay", "3s")
                .put("openivm.upkeep.interval", "4h")
                .put("openivm.upkeep.snapshot-retention", "5h")
                .put("openivm.upkeep.recent-snapshots", "100")
                .put("openivm.upkeep.leftover-retention", "6h")
                .buildOrThrow();

        assertFullMapping(properties, new BackgroundConfig()
                .setUser("service")
                .setMaxHistory(7)
                .setMaxPipelineConcurrency(8)
                .setSchedulerPaused(true)
                .setMaxSchedulerConcurrency(9)
                .setDiscoveryInterval(new Duration(2, MINUTES))
                .setUpkeepEnabled(false)
                .setUpkeepDelay(new Duration(3, SECONDS))
                .setUpkeepInterval(new Duration(4, HOURS))
                .setSnapshotRetention(new Duration(5, HOURS))
                .setRecentSnapshots(100)
                .setLeftoverRetention(new Duration(6, HOURS)));
    }
}
