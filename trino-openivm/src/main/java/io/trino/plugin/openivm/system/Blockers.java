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
package io.trino.plugin.openivm.system;

import com.google.common.collect.ImmutableSet;
import io.trino.plugin.openivm.history.RefreshHistory;
import io.trino.plugin.openivm.pipeline.Lineage;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.MaterializedViewFreshness.Freshness;
import io.trino.spi.connector.SchemaTableName;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * Finds the failing view that holds another back, for the rows of one listing.
 */
final class Blockers
{
    private final ViewCatalog catalog;
    private final ConnectorAccessControl accessControl;
    private final RefreshHistory history;
    private final FreshnessChecker freshness;
    private final Lineage lineage;
    private final Map<SchemaTableName, Boolean> failing = new HashMap<>();

    Blockers(ViewCatalog catalog, ConnectorAccessControl accessControl, RefreshHistory history, FreshnessChecker freshness)
    {
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.accessControl = requireNonNull(accessControl, "accessControl is null");
        this.history = requireNonNull(history, "history is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
        this.lineage = new Lineage(catalog);
    }

    /**
     * The lowest of those that the user may see, since its failure may be the cause of the others'.
     */
    Optional<SchemaTableName> of(SchemaTableName view)
    {
        return lineage.under(view).stream().filter(name -> failing.computeIfAbsent(name, this::isFailing)).findFirst();
    }

    private boolean isFailing(SchemaTableName name)
    {
        if (accessControl.filterTables(null, ImmutableSet.of(name)).isEmpty()) {
            return false;
        }
        try {
            MaterializedView view = catalog.get(name);
            return !history.latestFailures(catalog, view).isEmpty() && freshness.check(view).getFreshness() != Freshness.FRESH;
        }
        catch (RuntimeException _) {
            // Nor can it be refreshed
            return true;
        }
    }
}
