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

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import io.airlift.units.MinDuration;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

public class BackgroundConfig
{
    private String user = "openivm";
    private int maxHistory = 100;
    private int maxPipelineConcurrency = 4;
    private boolean schedulerPaused;
    private int maxSchedulerConcurrency = 2;
    private Duration discoveryInterval = new Duration(1, MINUTES);
    private boolean upkeepEnabled = true;
    private Duration upkeepDelay = new Duration(10, SECONDS);
    private Duration upkeepInterval = new Duration(1, HOURS);
    private Duration snapshotRetention = new Duration(1, HOURS);
    private int recentSnapshots = 32;
    private Duration leftoverRetention = new Duration(24, HOURS);

    @NotNull
    public String getUser()
    {
        return user;
    }

    @Config("openivm.background-user")
    @ConfigDescription("The user as whom background work lists views in the metastore")
    public BackgroundConfig setUser(String user)
    {
        this.user = user;
        return this;
    }

    @Min(1)
    public int getMaxHistory()
    {
        return maxHistory;
    }

    @Config("openivm.history.max-refreshes")
    @ConfigDescription("How many refreshes of each view are remembered")
    public BackgroundConfig setMaxHistory(int maxHistory)
    {
        this.maxHistory = maxHistory;
        return this;
    }

    @Min(1)
    public int getMaxPipelineConcurrency()
    {
        return maxPipelineConcurrency;
    }

    @Config("openivm.pipeline.max-concurrency")
    @ConfigDescription("How many views one cascade or refresh of a schema refreshes at once")
    public BackgroundConfig setMaxPipelineConcurrency(int maxPipelineConcurrency)
    {
        this.maxPipelineConcurrency = maxPipelineConcurrency;
        return this;
    }

    public boolean isSchedulerPaused()
    {
        return schedulerPaused;
    }

    @Config("openivm.scheduler.paused")
    @ConfigDescription("Start with background refreshes paused")
    public BackgroundConfig setSchedulerPaused(boolean schedulerPaused)
    {
        this.schedulerPaused = schedulerPaused;
        return this;
    }

    @Min(1)
    public int getMaxSchedulerConcurrency()
    {
        return maxSchedulerConcurrency;
    }

    @Config("openivm.scheduler.max-concurrency")
    @ConfigDescription("How many background refreshes run at once")
    public BackgroundConfig setMaxSchedulerConcurrency(int maxSchedulerConcurrency)
    {
        this.maxSchedulerConcurrency = maxSchedulerConcurrency;
        return this;
    }

    @NotNull
    @MinDuration("1s")
    public Duration getDiscoveryInterval()
    {
        return discoveryInterval;
    }

    @Config("openivm.scheduler.discovery-interval")
    @ConfigDescription("How often to look for views that another coordinator has created or altered")
    public BackgroundConfig setDiscoveryInterval(Duration discoveryInterval)
    {
        this.discoveryInterval = discoveryInterval;
        return this;
    }

    public boolean isUpkeepEnabled()
    {
        return upkeepEnabled;
    }

    @Config("openivm.upkeep.enabled")
    @ConfigDescription("Tidy the tables of views in the background")
    public BackgroundConfig setUpkeepEnabled(boolean upkeepEnabled)
    {
        this.upkeepEnabled = upkeepEnabled;
        return this;
    }

    @NotNull
    public Duration getUpkeepDelay()
    {
        return upkeepDelay;
    }

    @Config("openivm.upkeep.delay")
    @ConfigDescription("How long after a refresh the tables of its view are tidied")
    public BackgroundConfig setUpkeepDelay(Duration upkeepDelay)
    {
        this.upkeepDelay = upkeepDelay;
        return this;
    }

    @NotNull
    @MinDuration("1s")
    public Duration getUpkeepInterval()
    {
        return upkeepInterval;
    }

    @Config("openivm.upkeep.interval")
    @ConfigDescription("How often the tables of every view are tidied")
    public BackgroundConfig setUpkeepInterval(Duration upkeepInterval)
    {
        this.upkeepInterval = upkeepInterval;
        return this;
    }

    @NotNull
    @MinDuration("1m")
    public Duration getSnapshotRetention()
    {
        return snapshotRetention;
    }

    @Config("openivm.upkeep.snapshot-retention")
    @ConfigDescription("How long a snapshot of a view or state table is kept after the next one, for queries that still read it")
    public BackgroundConfig setSnapshotRetention(Duration snapshotRetention)
    {
        this.snapshotRetention = snapshotRetention;
        return this;
    }

    @Min(8)
    public int getRecentSnapshots()
    {
        return recentSnapshots;
    }

    @Config("openivm.upkeep.recent-snapshots")
    @ConfigDescription("Beyond this many snapshots of a table, those that were replaced within a minute expire early")
    public BackgroundConfig setRecentSnapshots(int recentSnapshots)
    {
        this.recentSnapshots = recentSnapshots;
        return this;
    }

    @NotNull
    @MinDuration("1h")
    public Duration getLeftoverRetention()
    {
        return leftoverRetention;
    }

    @Config("openivm.upkeep.leftover-retention")
    @ConfigDescription("How old a file or state table that nothing refers to must be to be removed")
    public BackgroundConfig setLeftoverRetention(Duration leftoverRetention)
    {
        this.leftoverRetention = leftoverRetention;
        return this;
    }
}
