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

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.trino.plugin.openivm.source.FreshnessChecker;
import io.trino.plugin.openivm.source.ViewLag;
import io.trino.plugin.openivm.system.SourceGraph.Relation;
import io.trino.plugin.openivm.system.VisibleViews.VisibleView;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationType;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;

import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.units.Duration.succinctDuration;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Draws the views of a schema, and everything under them, in the syntax of Mermaid.
 */
public class Flowcharts
{
    private static final Logger log = Logger.get(Flowcharts.class);
    private static final Pattern MARKUP = Pattern.compile("[^\\p{L}\\p{N}_. -]");

    private final VisibleViews views;
    private final FreshnessChecker freshness;
    private final Clock clock;

    @Inject
    public Flowcharts(VisibleViews views, FreshnessChecker freshness, Clock clock)
    {
        this.views = requireNonNull(views, "views is null");
        this.freshness = requireNonNull(freshness, "freshness is null");
        this.clock = requireNonNull(clock, "clock is null");
    }

    public String of(ConnectorSession session, ConnectorAccessControl accessControl, String schema)
    {
        TupleDomain<String> inSchema = TupleDomain.withColumnDomains(ImmutableMap.of(VisibleViews.SCHEMA_NAME, Domain.singleValue(VARCHAR, utf8Slice(schema))));
        List<VisibleView> visible = views.list(session, accessControl, inSchema).toList();
        StringBuilder chart = new StringBuilder("flowchart LR\n");
        if (visible.isEmpty()) {
            return chart.toString();
        }

        ViewCatalog catalog = visible.getFirst().catalog();
        SourceGraph graph = new SourceGraph(catalog, accessControl);
        Map<Relation, String> nodes = new LinkedHashMap<>();
        visible.stream()
                .map(view -> view.view().name())
                .flatMap(view -> Stream.concat(graph.under(view).reversed().stream().map(SourceGraph.Source::name), Stream.of(graph.fullName(view))))
                .forEach(name -> nodes.putIfAbsent(graph.relation(name), "n" + nodes.size()));

        nodes.forEach((relation, node) -> chart.append("    %s%s\n".formatted(node, shape(catalog, relation))));
        nodes.forEach((relation, node) -> relation.sources().stream()
                .map(source -> nodes.get(graph.relation(source)))
                .distinct()
                .forEach(source -> chart.append("    %s --> %s\n".formatted(source, node))));
        return chart.toString();
    }

    private String shape(ViewCatalog catalog, Relation relation)
    {
        String name = MARKUP.matcher(relation.name().toString()).replaceAll(match -> "#%s;".formatted(match.group().codePointAt(0)));
        return switch (relation.type().orElse(RelationType.TABLE)) {
            case TABLE -> "[(\"%s\")]".formatted(name);
            case VIEW -> "([\"%s\"])".formatted(name);
            case MATERIALIZED_VIEW -> "[\"%s<br/>%s\"]".formatted(name, status(catalog.get(catalog.localName(relation.name()).orElseThrow())));
        };
    }

    private String status(MaterializedView view)
    {
        return view.frontier()
                .map(frontier -> "lag %s<br/>last refresh %s".formatted(lag(view).orElse("unknown"), frontier.refreshedAt().truncatedTo(ChronoUnit.SECONDS)))
                .orElse("never refreshed");
    }

    private Optional<String> lag(MaterializedView view)
    {
        try {
            return ViewLag.of(freshness.check(view), clock.instant())
                    .map(lag -> lag.isZero() ? "0s" : succinctDuration(lag.toMillis(), MILLISECONDS).toString());
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot tell the lag of materialized view %s", view.name());
            return Optional.empty();
        }
    }
}
