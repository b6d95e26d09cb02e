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

import io.trino.spi.connector.SchemaTableName;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;

/**
 * Keeps background work out of the files of a view while this coordinator drops or renames it.
 */
public class BackgroundWrites
{
    private final Map<SchemaTableName, Users> views = new HashMap<>();

    public void run(SchemaTableName view, Consumer<Cancellation> work)
    {
        Cancellation cancellation = new Cancellation();
        use(view, users -> {
            users.running.add(cancellation);
            users.lock.readLock().lock();
            try {
                work.accept(cancellation);
            }
            finally {
                users.lock.readLock().unlock();
                users.running.remove(cancellation);
            }
        });
    }

    /**
     * Cancels the work on a view, and runs the action once that has stopped.
     */
    public void exclude(SchemaTableName view, Runnable action)
    {
        use(view, users -> {
            users.running.forEach(Cancellation::cancel);
            users.lock.writeLock().lock();
            try {
                action.run();
            }
            finally {
                users.lock.writeLock().unlock();
            }
        });
    }

    private void use(SchemaTableName view, Consumer<Users> action)
    {
        Users users;
        synchronized (this) {
            users = views.computeIfAbsent(view, _ -> new Users());
            users.count++;
        }
        try {
            action.accept(users);
        }
        finally {
            synchronized (this) {
                users.count--;
                if (users.count == 0) {
                    views.remove(view);
                }
            }
        }
    }

    private static final class Users
    {
        private final ReadWriteLock lock = new ReentrantReadWriteLock();
        private final Set<Cancellation> running = ConcurrentHashMap.newKeySet();
        private int count;
    }
}
