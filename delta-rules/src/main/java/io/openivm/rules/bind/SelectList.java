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
import io.openivm.rules.spi.BindingException;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Select;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SingleColumn;

import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.refs;

/**
 * The resolved items of a {@code SELECT}, with each {@code *} expanded.
 */
record SelectList(List<Optional<String>> names, List<Expression> values)
{
    static SelectList expand(Select select, List<NamedColumn> from, NameResolver resolver, PlanBuilder builder)
    {
        ImmutableList.Builder<Optional<String>> names = ImmutableList.builder();
        ImmutableList.Builder<Expression> values = ImmutableList.builder();
        for (SelectItem item : select.getSelectItems()) {
            if (item instanceof SingleColumn column) {
                Optional<Identifier> ownName = Syntax.asName(column.getExpression()).map(name -> name.getOriginalParts().getLast());
                names.add(column.getAlias().or(() -> ownName).map(Identifier::getValue));
                values.add(resolver.resolve(column.getExpression()));
                continue;
            }
            AllColumns all = (AllColumns) item;
            SelectList expanded = all.getTarget().map(target -> expand(target, resolver, builder)).orElseGet(() -> of(from, builder));
            if (!all.getAliases().isEmpty() && all.getAliases().size() != expanded.values().size()) {
                throw new BindingException("'%s' stands for %s columns".formatted(all, expanded.values().size()));
            }
            names.addAll(all.getAliases().isEmpty() ? expanded.names() : Lists.transform(all.getAliases(), alias -> Optional.of(alias.getCanonicalValue())));
            values.addAll(expanded.values());
        }
        return new SelectList(names.build(), values.build());
    }

    private static SelectList expand(Expression target, NameResolver resolver, PlanBuilder builder)
    {
        List<NamedColumn> fields = Syntax.asName(target).map(builder.scope()::fieldsOf).orElse(ImmutableList.of());
        if (!fields.isEmpty()) {
            return of(fields, builder);
        }
        Optional<Expression> members = resolver.accessors().everyMember(target);
        if (members.isPresent()) {
            return new SelectList(ImmutableList.of(Optional.empty()), ImmutableList.of(members.get()));
        }
        Expression value = resolver.resolve(target);
        // Only the type is wanted here, so the subqueries go to a plan that is thrown away
        PlanBuilder scratch = new PlanBuilder(builder.binder(), builder.plan(), builder.scope());
        SqlType type = scratch.typeOf(scratch.withoutSubqueries(ImmutableList.of(value)).getFirst());
        if (!type.isOneOf("row")) {
            throw new BindingException("'%s' is no longer a row, but of type %s".formatted(target, type.text()));
        }
        return new SelectList(Syntax.fieldNames(type), Syntax.fieldsOf(value, type));
    }

    private static SelectList of(List<NamedColumn> fields, PlanBuilder builder)
    {
        fields.forEach(field -> builder.binder().types().declare(field.column()));
        return new SelectList(
                fields.stream().map(NamedColumn::name).collect(toImmutableList()),
                refs(fields.stream().map(NamedColumn::column).collect(toImmutableList())));
    }

    List<String> hints()
    {
        return names.stream().map(name -> name.orElse("expr")).collect(toImmutableList());
    }

    List<NamedColumn> named(List<Column> columns)
    {
        return Streams.zip(names.stream(), columns.stream(), NamedColumn::unqualified).collect(toImmutableList());
    }
}
