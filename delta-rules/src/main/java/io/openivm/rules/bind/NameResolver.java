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

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.trino.sql.tree.CallArgument;
import io.trino.sql.tree.CurrentTimestamp;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.GroupingOperation;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.LambdaArgumentDeclaration;
import io.trino.sql.tree.LambdaExpression;
import io.trino.sql.tree.MethodCall;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Window;
import io.trino.sql.tree.WindowDefinition;
import io.trino.sql.tree.WindowOperation;
import io.trino.sql.tree.WindowReference;
import io.trino.sql.tree.WindowSpecification;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * Replaces the names in an expression by references to columns, and the names of windows by their specifications.
 * Subqueries are left as they are, for {@link SubqueryPlanner}.
 */
final class NameResolver
{
    private final RelationBinder binder;
    private final Scope scope;
    private final Map<String, WindowSpecification> windows;
    private final Set<String> lambdaArguments;
    private final JsonAccessors accessors;

    NameResolver(RelationBinder binder, Scope scope)
    {
        this(binder, scope, ImmutableMap.of(), ImmutableSet.of());
    }

    private NameResolver(RelationBinder binder, Scope scope, Map<String, WindowSpecification> windows, Set<String> lambdaArguments)
    {
        this.binder = requireNonNull(binder, "binder is null");
        this.scope = requireNonNull(scope, "scope is null");
        this.windows = ImmutableMap.copyOf(windows);
        this.lambdaArguments = ImmutableSet.copyOf(lambdaArguments);
        this.accessors = new JsonAccessors(scope::column, lambdaArguments, this::resolve);
    }

    NameResolver in(Scope other)
    {
        return new NameResolver(binder, other, windows, lambdaArguments);
    }

    NameResolver withWindows(List<WindowDefinition> definitions)
    {
        NameResolver resolver = this;
        Map<String, WindowSpecification> resolved = new HashMap<>();
        for (WindowDefinition definition : definitions) {
            resolved.put(definition.getName().getCanonicalValue(), resolver.window(definition.getWindow()));
            resolver = new NameResolver(binder, scope, resolved, lambdaArguments);
        }
        return resolver;
    }

    List<Expression> resolve(List<Expression> expressions)
    {
        return expressions.stream().map(this::resolve).collect(toImmutableList());
    }

    Expression resolve(Expression expression)
    {
        return Expressions.replace(expression, node -> accessors.bind(node).or(() -> switch (node) {
            case FunctionCall function when isMethod(function.getName()) -> Optional.of(method(function));
            case Identifier _, DereferenceExpression _ -> Syntax.asName(node).flatMap(this::name);
            case LambdaExpression lambda -> Optional.of(lambda(lambda));
            case FunctionCall function -> Optional.of(function(function));
            case GroupingOperation grouping -> Optional.of(new GroupingOperation(NOWHERE, resolve(grouping.getGroupingColumns()).stream()
                    .map(column -> Syntax.asName(column).orElseThrow())
                    .collect(toImmutableList())));
            case WindowOperation measure -> Optional.of(PatternBinder.asCall(measure.getName(), window(measure.getWindow())));
            default -> {
                Volatility.check(node, binder::function);
                yield Optional.empty();
            }
        }));
    }

    JsonAccessors accessors()
    {
        return accessors;
    }

    /**
     * Empty for a field of a row, whose base is resolved next.
     */
    private Optional<Expression> name(QualifiedName name)
    {
        if (lambdaArguments.contains(name.getParts().getFirst())) {
            return name.getPrefix().isPresent() ? Optional.empty() : Optional.of(binder.lambdaArgument(name.getSuffix()));
        }
        Optional<Column> column = scope.column(name);
        if (column.isEmpty() && !scope.startsWithColumn(name)) {
            throw Scope.missing(name);
        }
        column.ifPresent(binder.types()::declare);
        return column.map(Column::ref);
    }

    private Expression lambda(LambdaExpression lambda)
    {
        List<String> names = lambda.getArguments().stream()
                .map(argument -> argument.getName().getValue().toLowerCase(ENGLISH))
                .collect(toImmutableList());
        return new LambdaExpression(
                NOWHERE,
                names.stream().map(name -> new LambdaArgumentDeclaration(NOWHERE, binder.lambdaArgument(name))).collect(toImmutableList()),
                new NameResolver(binder, scope, windows, Sets.union(lambdaArguments, ImmutableSet.copyOf(names))).resolve(lambda.getBody()));
    }

    /**
     * The parser cannot tell a method of a column from a function of a schema.
     */
    private boolean isMethod(QualifiedName name)
    {
        return switch (name.getParts().size()) {
            case 1 -> false;
            case 2 -> scope.startsWithColumn(name) || lambdaArguments.contains(name.getParts().getFirst());
            default -> Stream.iterate(name.getPrefix(), Optional::isPresent, prefix -> prefix.flatMap(QualifiedName::getPrefix))
                    .anyMatch(prefix -> isJsonColumn(DereferenceExpression.from(prefix.orElseThrow())));
        };
    }

    private Expression method(FunctionCall function)
    {
        QualifiedName name = function.getName();
        Expression receiver = DereferenceExpression.from(name.getPrefix().orElseThrow());
        return resolve(new MethodCall(NOWHERE, receiver, name.getOriginalParts().getLast(), function.getArguments()));
    }

    private Expression function(FunctionCall function)
    {
        List<CallArgument> arguments = function.getArguments().stream()
                .map(argument -> new CallArgument(NOWHERE, argument.getName(), resolve(argument.getValue())))
                .collect(toImmutableList());
        QualifiedName name = function.getName();
        if (Volatility.isNow(function)) {
            return new CurrentTimestamp(NOWHERE, Optional.empty());
        }
        Volatility.check(function, binder::function);
        return binder.declaredFunctions().bind(new FunctionCall(
                NOWHERE,
                name,
                function.getWindow().map(this::window),
                function.getFilter().map(this::resolve),
                Syntax.mapKeys(function.getOrderBy(), this::resolve),
                function.isDistinct(),
                function.getNullTreatment(),
                function.getProcessingMode(),
                arguments));
    }

    private WindowSpecification window(Window window)
    {
        if (window instanceof WindowReference reference) {
            return windows.get(reference.getName().getCanonicalValue());
        }
        WindowSpecification own = (WindowSpecification) window;
        Optional<WindowSpecification> base = own.getExistingWindowName().map(name -> windows.get(name.getCanonicalValue()));
        return new WindowSpecification(
                NOWHERE,
                Optional.empty(),
                base.map(WindowSpecification::getPartitionBy).orElseGet(() -> resolve(own.getPartitionBy())),
                Syntax.mapKeys(own.getOrderBy(), this::resolve).or(() -> base.flatMap(WindowSpecification::getOrderBy)),
                own.getFrame().map(frame -> Windows.mapBounds(frame, this::resolve)));
    }

    private boolean isJsonColumn(Expression expression)
    {
        return Syntax.asName(expression).flatMap(scope::column).filter(column -> column.type().isOneOf("json")).isPresent();
    }
}
