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
package io.openivm.rules.bind;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.openivm.rules.analysis.FailingConstants;
import io.openivm.rules.decorrelate.Subqueries;
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.CatalogRelation;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.FunctionTraits;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.Version;
import io.openivm.rules.spi.ViewQuery;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.InlineFunctions;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.OriginalFields;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.JsonTable;
import io.trino.sql.tree.Lateral;
import io.trino.sql.tree.Nearest;
import io.trino.sql.tree.PatternRecognitionRelation;
import io.trino.sql.tree.Pivot;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.SetOperation;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.TableSubquery;
import io.trino.sql.tree.Unnest;
import io.trino.sql.tree.Values;
import io.trino.sql.util.AstUtils;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;

/**
 * Binds the relations of one view, and holds what the binders of its parts share.
 */
final class RelationBinder
{
    private static final String LAMBDA_ARGUMENT = "arg$";

    private final Catalog catalog;
    private final TypeResolver types;
    private final Subqueries subqueries;
    private final FailingConstants constants;
    private final SizeLimits limits = new SizeLimits();
    private final Map<QualifiedName, FunctionTraits> functions = new HashMap<>();
    private final Map<TableReference, CatalogRelation> tables = new HashMap<>();
    private final Map<String, Identifier> lambdaArguments = new HashMap<>();
    private DeclaredFunctions declaredFunctions = new DeclaredFunctions(ImmutableList.of());
    private int sharedPlans;

    RelationBinder(Catalog catalog)
    {
        this.catalog = requireNonNull(catalog, "catalog is null");
        this.types = new TypeResolver(catalog);
        this.subqueries = new Subqueries(types);
        this.constants = new FailingConstants(catalog);
    }

    TypeResolver types()
    {
        return types;
    }

    Subqueries subqueries()
    {
        return subqueries;
    }

    FailingConstants constants()
    {
        return constants;
    }

    DeclaredFunctions declaredFunctions()
    {
        return declaredFunctions;
    }

    boolean isAggregate(FunctionCall call)
    {
        return !call.getName().equals(InlineFunctions.CALL) && function(call.getName()).aggregate();
    }

    FunctionTraits function(QualifiedName name)
    {
        return functions.computeIfAbsent(name, catalog::function);
    }

    /**
     * A name that no column has, either in a plan or in printed SQL.
     */
    Identifier lambdaArgument(String name)
    {
        return lambdaArguments.computeIfAbsent(name, _ -> new Identifier(LAMBDA_ARGUMENT + (lambdaArguments.size() + 1), true));
    }

    static boolean readsLambdaArgument(Expression expression)
    {
        return AstUtils.preOrder(expression).anyMatch(node -> node instanceof Identifier name && name.getValue().startsWith(LAMBDA_ARGUMENT));
    }

    Plan share(String hint, Plan plan)
    {
        sharedPlans++;
        return new Plan.Shared(hint + "_" + sharedPlans, plan);
    }

    BoundRelation bindView(ViewQuery view)
    {
        Query query = Syntax.parse(view);
        // Trino refuses them in the views that this one reads
        if (!query.getFunctions().isEmpty()) {
            declaredFunctions = new DeclaredFunctions(query.getFunctions());
            declaredFunctions.check(catalog, this::function);
        }
        if (!query.getSessionProperties().isEmpty()) {
            throw new NotIncrementalException("The query sets properties with WITH SESSION; use the view property refresh_session_properties instead");
        }
        return bindQuery(query, Scope.of(view, query));
    }

    BoundRelation bindQuery(Query query, Scope outer)
    {
        return limits.nested(() -> {
            Scope scope = query.getWith().map(with -> WithQueries.declare(this, with, outer)).orElse(outer);
            BoundRelation body = bind(query.getQueryBody(), scope);
            RowLimit limit = RowLimit.of(query.getOffset(), query.getLimit());
            if (limit.keepsAll()) {
                return body;
            }
            PlanBuilder builder = new PlanBuilder(this, body.plan(), scope.with(body.fields()));
            List<SortItem> order = RowLimit.resolveOrder(query.getOrderBy(), body.columns(), new NameResolver(this, builder.scope()));
            limit.apply(builder, order);
            return new BoundRelation(builder.plan(), body.fields());
        });
    }

    BoundRelation bind(Relation relation, Scope scope)
    {
        limits.countRelation();
        Volatility.check(relation, this::function);
        return switch (relation) {
            case Table table -> scope.query(table).map(Supplier::get).orElseGet(() -> table(table, scope));
            case AliasedRelation aliased -> alias(bind(aliased.getRelation(), scope), aliased);
            case TableSubquery subquery -> bindQuery(subquery.getQuery(), scope);
            case Lateral lateral -> bindQuery(lateral.getQuery(), scope);
            case QuerySpecification specification -> SelectBinder.bind(this, specification, scope);
            case Join join -> new JoinBinder(this, scope).bind(join);
            case SetOperation operation -> SetOperations.bind(this, operation, scope);
            case Values values -> ValuesBinder.bind(this, values, scope);
            case Unnest _, JsonTable _ -> UnnestBinder.bind(this, BoundRelation.singleRow().plan(), relation, false, scope);
            case PatternRecognitionRelation clause -> PatternBinder.bind(this, clause, scope);
            case Pivot pivot -> PivotBinder.bind(this, pivot, scope);
            case Nearest nearest -> NearestBinder.bind(this, nearest, scope);
            default -> throw new NotIncrementalException("The query has a relation of an unknown kind: " + relation.getClass().getSimpleName());
        };
    }

    static BoundRelation alias(BoundRelation relation, AliasedRelation aliased)
    {
        return relation.as(aliased.getAlias(), Objects.requireNonNullElse(aliased.getColumnNames(), ImmutableList.of()));
    }

    private BoundRelation table(Table table, Scope scope)
    {
        TableName name = Syntax.qualify(table.getName(), scope.view());
        if (table.getQueryPeriod().stream().flatMap(AstUtils::preOrder).anyMatch(Volatility::isClock)) {
            throw new NotIncrementalException(
                    "The version of %s that the query reads follows the clock; name a snapshot, a tag or a fixed time instead".formatted(name));
        }
        CatalogRelation relation = tables.computeIfAbsent(new TableReference(name, table.getQueryPeriod()), key -> catalog.resolve(key.name(), key.period()));
        List<Field> fields = relation.fields();
        BoundRelation rows = switch (relation) {
            case CatalogRelation.Tracked tracked -> scan(tracked.source(), fields);
            case CatalogRelation.Untracked untracked -> scan(untracked.external(), fields);
            case CatalogRelation.View view -> {
                BoundRelation body = bindView(view.query());
                if (body.fields().size() != fields.size()) {
                    throw new BindingException("View '%s' is stale: it declares %s columns, but its query has %s"
                            .formatted(name, fields.size(), body.fields().size()));
                }
                yield body.coerce(fields.stream().map(Field::type).collect(toImmutableList()));
            }
        };
        List<String> names = relation.fieldNames();
        List<String> visible = scope.view().visibleColumns(name, names);
        List<Column> columns = visible.stream().map(field -> rows.fields().get(names.indexOf(field)).column()).collect(toImmutableList());
        List<Expression> values = Streams.zip(visible.stream(), columns.stream(), (field, column) ->
                        OriginalFields.of(column.ref(), column.type(), scope.view().originalType(name, field)))
                .collect(toImmutableList());
        PlanBuilder builder = new PlanBuilder(this, rows.plan(), scope);
        Map<Expression, Column> original = builder.evaluate(values);
        List<NamedColumn> outputs = Lists.transform(values, value -> NamedColumn.unqualified(Optional.empty(), original.get(value)));
        return new BoundRelation(builder.plan(), outputs).as(name.toQualifiedName(), visible);
    }

    private static BoundRelation scan(Input input, List<Field> fields)
    {
        Map<Column, String> columns = fields.stream().collect(toImmutableMap(field -> Column.create(field.name(), field.type()), Field::name));
        return new BoundRelation(
                new Plan.Scan(input, Version.CURRENT, columns),
                columns.keySet().stream().map(column -> NamedColumn.unqualified(Optional.empty(), column)).collect(toImmutableList()));
    }

    private record TableReference(TableName name, Optional<QueryPeriod> period) {}
}
