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
package io.trino.plugin.openivm.source;

import com.google.inject.Inject;
import io.openivm.rules.spi.Input;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewCatalogFactory;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.MaterializedViewFreshness.Freshness;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * Freshness as Trino means it. A view is fresh only if everything under it is.
 */
public class FreshnessChecker
{
    private static final MaterializedViewFreshness FRESH = new MaterializedViewFreshness(Freshness.FRESH, Optional.empty());
    private static final MaterializedViewFreshness NEVER_FRESH = new MaterializedViewFreshness(Freshness.STALE, Optional.empty());

    private final ViewCatalogFactory catalogs;
    private final Inspector inspector;

    @Inject
    public FreshnessChecker(ViewCatalogFactory catalogs, Inspector inspector)
    {
        this.catalogs = requireNonNull(catalogs, "catalogs is null");
        this.inspector = requireNonNull(inspector, "inspector is null");
    }

    /**
     * Unless the view is fresh or has no rows, the result has the last time at which it is known to have been fresh.
     */
    public MaterializedViewFreshness check(MaterializedView view)
    {
        // A reader of the view need not have access to its sources
        return check(catalogs.openAs(view.owner()), view);
    }

    public MaterializedViewFreshness check(ViewCatalog catalog, MaterializedView view)
    {
        return check(catalog, view, new HashMap<>());
    }

    private MaterializedViewFreshness check(ViewCatalog catalog, MaterializedView view, Map<SchemaTableName, MaterializedViewFreshness> known)
    {
        // The first entry also ends a cycle
        MaterializedViewFreshness earlier = known.putIfAbsent(view.name(), NEVER_FRESH);
        if (earlier != null || view.frontier().isEmpty()) {
            return known.get(view.name());
        }

        Inspection inspection = inspector.inspect(catalog, view, new SourceSnapshots(), new Cancellation());
        Instant refreshedAt = inspection.frontier().refreshedAt();
        MaterializedViewFreshness result = FRESH;
        if (inspection.isStale()) {
            result = new MaterializedViewFreshness(Freshness.STALE, Optional.of(inspection.staleSince()));
        }
        if (inspection.isUnknowable()) {
            result = worse(result, Freshness.UNKNOWN, refreshedAt);
        }
        for (Input.Source source : inspection.sources().keySet()) {
            Optional<MaterializedView> upstream = catalog.localName(source.name()).flatMap(catalog::find);
            if (upstream.isPresent()) {
                MaterializedViewFreshness below = check(catalog, upstream.get(), known);
                if (below.getFreshness() != Freshness.FRESH) {
                    result = worse(result, below.getFreshness(), below.getLastKnownFreshTime().orElse(refreshedAt));
                }
            }
        }
        known.put(view.name(), result);
        return result;
    }

    private static MaterializedViewFreshness worse(MaterializedViewFreshness current, Freshness freshness, Instant since)
    {
        return new MaterializedViewFreshness(
                current.getFreshness() == Freshness.STALE ? Freshness.STALE : freshness,
                current.getLastKnownFreshTime().filter(time -> time.isBefore(since)).or(() -> Optional.of(since)));
    }
}
