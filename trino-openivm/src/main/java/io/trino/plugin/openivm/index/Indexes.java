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
package io.trino.plugin.openivm.index;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.engine.FileRange;
import io.trino.plugin.openivm.handle.ScanHandle;
import io.trino.plugin.openivm.handle.StorageColumn;
import io.trino.plugin.openivm.index.Index.Use;
import io.trino.plugin.openivm.scan.Indexing;
import io.trino.plugin.openivm.scan.StorageSplit;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import org.apache.iceberg.BaseTable;

import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_STORAGE_ERROR;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

/**
 * The indexes that this coordinator knows of, and the lookups that wanted one. A refresh asks only this, and never storage.
 */
public class Indexes
        implements Indexing
{
    private static final int MAX_DEMANDS = 1000;

    private final Grants grants;
    private final Clock clock;
    private final boolean enabled;
    private final Map<Grant, Attempt> attempts = new ConcurrentHashMap<>();
    private final Map<String, StoredIndex> known = new ConcurrentHashMap<>();
    private final Set<String> unreadable = ConcurrentHashMap.newKeySet();
    private final Map<String, Map<SchemaTableName, Long>> uses = new ConcurrentHashMap<>();
    private final Map<Key, Demand> demands = CacheBuilder.newBuilder().maximumSize(MAX_DEMANDS).<Key, Demand>build().asMap();

    private record Key(String sourceUuid, int fieldId)
    {
        static Key of(Lookup lookup)
        {
            return new Key(lookup.sourceUuid(), lookup.key().id());
        }
    }

    @Inject
    public Indexes(Grants grants, Clock clock, IndexConfig config)
    {
        this.grants = requireNonNull(grants, "grants is null");
        this.clock = requireNonNull(clock, "clock is null");
        this.enabled = config.getMaxSize().toBytes() > 0;
    }

    /**
     * Lets the statements of a refresh use indexes, and ask for them. No other statement can be run again if one fails.
     */
    public Attempt allow(Grant grant, SchemaTableName view)
    {
        Attempt attempt = new Attempt(grant, view);
        attempts.put(grant, attempt);
        return attempt;
    }

    public final class Attempt
            implements AutoCloseable
    {
        private final Grant grant;
        private final SchemaTableName view;
        private final Set<String> used = ConcurrentHashMap.newKeySet();

        private Attempt(Grant grant, SchemaTableName view)
        {
            this.grant = grant;
            this.view = view;
        }

        /**
         * Gives up the indexes that were used, if one may have caused the failure.
         *
         * @return whether another attempt may succeed for that
         */
        public boolean discardIfAtFault(TrinoException failure)
        {
            if (used.isEmpty() || !Failures.hasCode(failure, OPENIVM_STORAGE_ERROR)) {
                return false;
            }
            unreadable.addAll(used);
            return true;
        }

        @Override
        public void close()
        {
            attempts.remove(grant);
        }
    }

    @Override
    public Optional<List<ConnectorSplit>> substitute(ConnectorSession session, ScanHandle scan, TupleDomain<StorageColumn> keys, List<StorageSplit> splits)
    {
        Optional<Attempt> attempt = enabled && !keys.isAll() ? grants.find(session).map(attempts::get) : Optional.empty();
        List<Lookup> lookups = attempt.isEmpty() ? ImmutableList.of() : Lookup.of(scan, keys);
        if (lookups.isEmpty()) {
            return Optional.empty();
        }
        SchemaTableName view = attempt.orElseThrow().view;
        for (Lookup lookup : lookups) {
            for (StoredIndex index : serving(lookup, scan.table(), lookup.columnIds())) {
                Optional<Substitution> substitution = Substitution.of(index, lookup, splits);
                if (substitution.isPresent()) {
                    attempt.orElseThrow().used.add(index.id());
                    used(index, view);
                    demand(lookup, view, substitution.orElseThrow().uncopied());
                    return Optional.of(substitution.orElseThrow().splits());
                }
            }
        }
        demand(lookups.getFirst(), view, splits);
        return Optional.empty();
    }

    /**
     * Its recorded uses, and those since.
     */
    public List<Use> usesOf(StoredIndex stored)
    {
        Map<SchemaTableName, Long> times = stored.index().usedBy().stream().collect(toMap(Use::view, Use::epochMillis, Math::max));
        uses.getOrDefault(stored.id(), ImmutableMap.of()).forEach((view, time) -> times.merge(view, time, Math::max));
        return times.entrySet().stream().map(use -> new Use(use.getKey(), use.getValue())).collect(toImmutableList());
    }

    List<StoredIndex> serving(Lookup lookup, BaseTable table, Set<Integer> columnIds)
    {
        return known.values().stream()
                .filter(stored -> lookup.isByKeyOf(stored.index()) && !isUnreadable(stored))
                .filter(stored -> stored.index().has(table, columnIds) && StoredIndex.mayBeAt(stored.directory(), table))
                .collect(toImmutableList());
    }

    void used(StoredIndex index, SchemaTableName view)
    {
        uses.computeIfAbsent(index.id(), _ -> new ConcurrentHashMap<>()).put(view, clock.millis());
    }

    boolean isUnreadable(StoredIndex index)
    {
        return unreadable.contains(index.id());
    }

    List<StoredIndex> all()
    {
        return ImmutableList.copyOf(known.values());
    }

    void add(StoredIndex index)
    {
        known.put(index.id(), index);
    }

    void remove(StoredIndex index)
    {
        known.remove(index.id());
        uses.remove(index.id());
        unreadable.remove(index.id());
    }

    List<Demand> demandsOf(SchemaTableName view)
    {
        return demands.values().stream().filter(demand -> demand.views().contains(view)).collect(toImmutableList());
    }

    void forget(Demand demand)
    {
        demands.remove(Key.of(demand.latest()));
    }

    private void demand(Lookup lookup, SchemaTableName view, List<StorageSplit> splits)
    {
        List<FileRange> files = Substitution.filesOf(splits);
        if (lookup.isWasteful(Demand.rowsOf(files))) {
            demands.compute(Key.of(lookup), (_, earlier) -> Demand.of(Optional.ofNullable(earlier), lookup, view, files));
        }
    }
}
