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
package io.trino.plugin.openivm.handle;

import io.trino.spi.connector.ConnectorTransactionHandle;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

import static com.google.common.base.Preconditions.checkState;

/**
 * Lends loaded tables to handles until their transaction ends. The engine remembers the handles of a finished query
 * for a quarter of an hour, and each load of a table has its own copy of all snapshots.
 */
public class Loans
{
    private final Map<ConnectorTransactionHandle, List<AtomicReference<?>>> transactions = new ConcurrentHashMap<>();

    public void begin(ConnectorTransactionHandle transaction)
    {
        transactions.put(transaction, new ArrayList<>());
    }

    public <T> Supplier<T> lend(ConnectorTransactionHandle transaction, T value)
    {
        AtomicReference<T> loan = new AtomicReference<>();
        // A query that is cancelled while it loads a table comes after the end
        transactions.computeIfPresent(transaction, (_, loans) -> {
            loan.set(value);
            loans.add(loan);
            return loans;
        });
        return () -> {
            T lent = loan.get();
            checkState(lent != null, "The transaction has ended");
            return lent;
        };
    }

    public void end(ConnectorTransactionHandle transaction)
    {
        Optional.ofNullable(transactions.remove(transaction)).ifPresent(loans -> loans.forEach(loan -> loan.set(null)));
    }
}
