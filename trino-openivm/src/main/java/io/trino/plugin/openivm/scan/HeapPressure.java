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

import com.sun.management.GarbageCollectionNotificationInfo;

import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;

import java.lang.management.MemoryPoolMXBean;
import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.lang.management.ManagementFactory.getGarbageCollectorMXBeans;
import static java.lang.management.ManagementFactory.getMemoryPoolMXBeans;
import static java.lang.management.MemoryType.HEAP;
import static java.util.Objects.requireNonNull;

/**
 * Tells when a full collection leaves too much of the heap in use. Soft references cannot:
 * G1 clears them all whenever it falls behind, even if the heap is full of garbage alone.
 */
final class HeapPressure
        implements AutoCloseable
{
    private final long maxLiveBytes;
    private final Runnable relief;
    private final NotificationListener listener = (notification, _) -> collected(notification);
    private final List<NotificationEmitter> collectors = getGarbageCollectorMXBeans().stream().map(NotificationEmitter.class::cast).collect(toImmutableList());
    private final List<String> pools = getMemoryPoolMXBeans().stream().filter(pool -> pool.getType() == HEAP).map(MemoryPoolMXBean::getName).collect(toImmutableList());

    HeapPressure(long maxLiveBytes, Runnable relief)
    {
        this.maxLiveBytes = maxLiveBytes;
        this.relief = requireNonNull(relief, "relief is null");
        collectors.forEach(collector -> collector.addNotificationListener(listener, null, null));
    }

    private void collected(Notification notification)
    {
        GarbageCollectionNotificationInfo collection = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
        // A concurrent collector has only cycles. What G1's other collections leave may be garbage
        boolean isFull = collection.getGcAction().equals("end of major GC") || collection.getGcAction().equals("end of GC cycle");
        if (isFull && pools.stream().mapToLong(pool -> collection.getGcInfo().getMemoryUsageAfterGc().get(pool).getUsed()).sum() > maxLiveBytes) {
            relief.run();
        }
    }

    @Override
    public void close()
            throws ListenerNotFoundException
    {
        for (NotificationEmitter collector : collectors) {
            collector.removeNotificationListener(listener);
        }
    }
}
