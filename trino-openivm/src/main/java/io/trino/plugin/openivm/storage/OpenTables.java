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
package io.trino.plugin.openivm.storage;

import org.apache.iceberg.BaseTable;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

import static com.google.common.base.Preconditions.checkState;

/**
 * Holds the tables of one transaction, so that its handles need not. The engine remembers a finished query's handles
 * for a quarter of an hour, and each load of a table has all of its snapshots.
 */
final class OpenTables
{
    private final Queue<BaseTable> tables = new ConcurrentLinkedQueue<>();

    Supplier<BaseTable> lend(BaseTable table)
    {
        tables.add(table);
        Reference<BaseTable> lent = new WeakReference<>(table);
        return () -> {
            BaseTable open = lent.get();
            checkState(open != null, "The transaction has ended");
            return open;
        };
    }
}
