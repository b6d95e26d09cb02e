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
package io.trino.plugin.openivm.metadata;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.openivm.rules.bind.RowPredicate;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.TableName;
import io.openivm.state.record.ViewDefinition;
import io.trino.plugin.openivm.base.Cancellation;
import io.trino.plugin.openivm.client.StatementContext;
import io.trino.plugin.openivm.plan.RowChecks;
import io.trino.plugin.openivm.view.FrozenTables;
import io.trino.plugin.openivm.view.Grant;
import io.trino.plugin.openivm.view.Grants;
import io.trino.plugin.openivm.view.MaterializedView;
import io.trino.plugin.openivm.view.ViewCatalog;
import io.trino.plugin.openivm.view.ViewOptions;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

/**
 * Checks the properties that say something of a view's rows, and that an edit can keep the frozen ones.
 */
final class RowRules
{
    private static final String GIVE_UP = "To give them up, first run ALTER MATERIALIZED VIEW ... SET PROPERTIES frozen_where = DEFAULT";

    private final Grants grants;
    private final RowChecks checks;

    RowRules(Grants grants, RowChecks checks)
    {
        this.grants = requireNonNull(grants, "grants is null");
        this.checks = requireNonNull(checks, "checks is null");
    }

    /**
     * @param replaced the view that has the name now
     */
    void checkDefinition(
            ViewCatalog catalog,
            SchemaTableName name,
            ViewDefinition definition,
            List<Field> columns,
            Optional<MaterializedView> replaced,
            Cancellation cancellation)
    {
        Optional<MaterializedView> frozen = replaced.filter(view -> FrozenTables.keepsRows(view.stored()));
        ViewOptions options = new ViewOptions(definition.properties());
        try (Grant grant = grants.open(name, definition, cancellation)) {
            frozen.ifPresent(_ -> checkKeepsFrozenRows(grant, catalog.fields(name).orElseThrow(), options, columns));
            checkPredicates(grant, ViewOptions.DEFAULT, options, columns);
            frozen.ifPresentOrElse(view -> checkNoNewBackfill(view.options(), options), () -> checkBackfill(grant, catalog, name, definition, columns));
        }
    }

    /**
     * A refresh goes by these with the owner's rights, so whoever sets them must have those too.
     */
    void checkProperties(ViewCatalog catalog, MaterializedView view, ViewDefinition definition, Cancellation cancellation)
    {
        ViewOptions before = view.options();
        ViewOptions after = new ViewOptions(definition.properties());
        List<Field> columns = catalog.fields(view.name()).orElseThrow();
        for (String user : ImmutableSet.of(catalog.session().getUser(), view.owner())) {
            try (Grant grant = grants.open(view.name(), definition.withOwner(Optional.of(user)).withProperties(ImmutableMap.of()), cancellation)) {
                checkPredicates(grant, before, after, columns);
                if (view.frontier().isPresent() || FrozenTables.keepsRows(view.stored())) {
                    checkNoNewBackfill(before, after);
                }
                else if (!after.backfillFrom().equals(before.backfillFrom()) || !after.frozenWhere().equals(before.frozenWhere())) {
                    checkBackfill(grant, catalog, view.name(), definition, columns);
                }
            }
        }
    }

    private void checkPredicates(Grant grant, ViewOptions before, ViewOptions after, List<Field> columns)
    {
        StatementContext context = grant.context();
        after.frozenWhere()
                .filter(_ -> !after.frozenWhere().equals(before.frozenWhere()))
                .ifPresent(text -> check(ViewOptions.FROZEN_WHERE, text, () -> checks.checkFreezingPredicate(context, RowPredicate.parse(text), columns)));
        after.expectations().stream()
                .filter(text -> !before.expectations().contains(text))
                .forEach(text -> check(ViewOptions.EXPECTATIONS, text, () -> checks.checkPredicate(context, RowPredicate.parse(text), columns)));
    }

    private void checkBackfill(Grant grant, ViewCatalog catalog, SchemaTableName view, ViewDefinition definition, List<Field> columns)
    {
        ViewOptions options = new ViewOptions(definition.properties());
        options.backfillFrom().ifPresent(text -> check(ViewOptions.BACKFILL_FROM, text, () -> {
            if (options.frozenWhere().isEmpty()) {
                throw new BindingException("It needs frozen_where, which says what rows to take from it");
            }
            TableName table = FrozenTables.backfill(catalog.name(), view, definition).orElseThrow();
            if (catalog.localName(table).equals(Optional.of(view))) {
                throw new BindingException("It is the view itself");
            }
            checks.checkBackfill(grant.context(), table, columns);
        }));
    }

    private static void checkNoNewBackfill(ViewOptions before, ViewOptions after)
    {
        after.backfillFrom().filter(_ -> !after.backfillFrom().equals(before.backfillFrom())).ifPresent(text -> {
            throw invalid(ViewOptions.BACKFILL_FROM, text, new BindingException("Only the first refresh reads it, and the view has had that"));
        });
    }

    private void checkKeepsFrozenRows(Grant grant, List<Field> before, ViewOptions options, List<Field> after)
    {
        if (options.frozenWhere().isEmpty()) {
            throw new TrinoException(NOT_SUPPORTED, "It has frozen rows, which would be lost because the new definition has no frozen_where. " + GIVE_UP);
        }
        Map<String, Field> stored = Maps.uniqueIndex(before, Field::name);
        Map<String, Field> wanted = Maps.uniqueIndex(after, Field::name);
        Stream<String> dropped = Sets.difference(stored.keySet(), wanted.keySet()).stream().map("the new query has no column %s"::formatted);
        Stream<String> added = Sets.difference(wanted.keySet(), stored.keySet()).stream().map("they have no value for column %s"::formatted);
        Stream<String> retyped = Sets.intersection(stored.keySet(), wanted.keySet()).stream()
                .filter(name -> !stored.get(name).equals(wanted.get(name)))
                .filter(name -> !checks.coerces(grant.context(), stored.get(name).type(), wanted.get(name).type()))
                .map(name -> "column %s is %s, and would be %s".formatted(name, stored.get(name).type(), wanted.get(name).type()));
        List<String> reasons = Streams.concat(dropped, added, retyped).toList();
        if (!reasons.isEmpty()) {
            String advice = GIVE_UP + ". To convert them, copy them to a table for backfill_from before that";
            throw new TrinoException(NOT_SUPPORTED, "Its frozen rows could not be kept: %s. %s".formatted(String.join("; ", reasons), advice));
        }
    }

    private static void check(String property, String value, Runnable check)
    {
        try {
            check.run();
        }
        catch (BindingException e) {
            throw invalid(property, value, e);
        }
    }

    private static TrinoException invalid(String property, String value, BindingException reason)
    {
        return new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "Invalid %s '%s': %s".formatted(property, value, reason.getMessage()), reason);
    }
}
