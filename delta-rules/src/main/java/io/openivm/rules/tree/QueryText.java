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
package io.openivm.rules.tree;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.ViewQuery;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.NodeLocation;
import io.trino.sql.tree.PatternRecognitionRelation;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Select;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SetOperation;
import io.trino.sql.tree.SingleColumn;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.TableFunctionTableArgument;
import io.trino.sql.tree.Unnest;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.openivm.rules.tree.Sql.NOWHERE;
import static io.trino.sql.QueryUtil.quotedIdentifier;
import static io.trino.sql.QueryUtil.selectList;
import static io.trino.sql.QueryUtil.simpleQuery;
import static io.trino.sql.QueryUtil.subquery;
import static io.trino.sql.SqlFormatter.formatSql;
import static io.trino.sql.util.AstUtils.preOrder;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * Finds and replaces the tables that the text of a view names, for a query that must run as it was written.
 * The parser's trees cannot be rewritten, so a name is replaced where the parser found it.
 */
public final class QueryText
{
    private static final SqlParser PARSER = new SqlParser();
    // Each refresh asks several times what its view names
    private static final Map<String, Node> PARSED = CacheBuilder.newBuilder().maximumSize(1_000).softValues().<String, Node>build().asMap();

    private final ViewQuery view;
    private final Node root;
    private final List<Reference> references = new ArrayList<>();

    /**
     * @param columns all that the query may see of the relation; empty for those that it has
     */
    public record Replacement(Relation relation, Optional<List<SelectItem>> columns) {}

    private record Reference(Table written, TableName name, Node parent) {}

    public QueryText(ViewQuery view)
    {
        this.view = requireNonNull(view, "view is null");
        this.root = PARSED.computeIfAbsent(view.sql(), PARSER::createStatement);
        collect(root, root, WithNames.in(root));
    }

    public Set<TableName> relations()
    {
        return references.stream().map(Reference::name).collect(toImmutableSet());
    }

    /**
     * Whether the result may change when a relation gains a column.
     */
    public boolean selectsAllColumns()
    {
        return preOrder(root).anyMatch(AllColumns.class::isInstance) || references.stream().anyMatch(QueryText::isWholeQuery);
    }

    /**
     * Whether the result may change when a struct gains a field.
     */
    private boolean selectsAllFields()
    {
        Set<String> relations = preOrder(root).flatMap(QueryText::relationName).collect(toImmutableSet());
        long unnests = preOrder(root).filter(Unnest.class::isInstance).count();
        long withColumnNames = preOrder(root)
                .filter(node -> node instanceof AliasedRelation aliased && aliased.getRelation() instanceof Unnest && aliased.getColumnNames() != null)
                .count();
        return preOrder(root).anyMatch(node -> node instanceof AllColumns all
                && (unnests > withColumnNames || all.getTarget().filter(target -> lastName(target).filter(relations::contains).isEmpty()).isPresent()));
    }

    private static Stream<String> relationName(Node node)
    {
        return switch (node) {
            case Table table -> Stream.of(table.getName().getSuffix());
            case AliasedRelation aliased -> lastName(aliased.getAlias()).stream();
            default -> Stream.empty();
        };
    }

    private static Optional<String> lastName(Expression expression)
    {
        return switch (expression) {
            case Identifier name -> Optional.of(name.getValue().toLowerCase(ENGLISH));
            case DereferenceExpression dereference -> dereference.getField().flatMap(QueryText::lastName);
            default -> Optional.empty();
        };
    }

    /**
     * What {@link ViewQuery#sourceColumns} is to keep of a relation that has these fields now.
     */
    public Map<String, List<String>> sourceColumns(TableName relation, List<Field> fields)
    {
        Map<String, List<String>> entries = new LinkedHashMap<>();
        List<String> visible = view.visibleColumns(relation, Lists.transform(fields, Field::name));
        entries.put(relation.toString(), visible);
        for (Field field : fields) {
            if (field.type().text().contains("row(") && visible.contains(field.name()) && selectsAllFields()) {
                SqlType type = view.originalType(relation, field.name()).orElse(field.type());
                entries.put(ViewQuery.typeKey(relation, field.name()), ImmutableList.of(type.text()));
            }
        }
        return entries;
    }

    /**
     * The columns of a relation as they were when the view was created.
     */
    public List<SelectItem> originalColumns(TableName relation, List<Field> fields)
    {
        Map<String, Field> byName = Maps.uniqueIndex(fields, Field::name);
        return view.visibleColumns(relation, Lists.transform(fields, Field::name)).stream()
                .<SelectItem>map(name -> {
                    Identifier column = quotedIdentifier(name);
                    Expression value = OriginalFields.of(column, byName.get(name).type(), view.originalType(relation, name));
                    return new SingleColumn(NOWHERE, value, Optional.of(column).filter(_ -> !value.equals(column)));
                })
                .collect(toImmutableList());
    }

    /**
     * Whether the relation has other columns or fields than its {@link #originalColumns}.
     */
    public boolean hasChanged(TableName relation, List<Field> fields)
    {
        List<SelectItem> present = Lists.transform(fields, field -> new SingleColumn(NOWHERE, quotedIdentifier(field.name()), Optional.empty()));
        return !originalColumns(relation, fields).equals(present);
    }

    /**
     * Whether it reads a column such as {@code "$path"}, which only the table itself has.
     */
    public boolean readsHiddenColumn()
    {
        return preOrder(root).flatMap(node -> node instanceof DereferenceExpression dereference ? dereference.getField().stream() : Stream.of(node))
                .anyMatch(node -> node instanceof Identifier name && name.getValue().startsWith("$"));
    }

    /**
     * The text with other relations in place of some. A name stays if it has a version, or if it qualifies a column together with its schema.
     */
    public String replace(Function<TableName, Optional<Replacement>> replacements)
    {
        StringBuilder sql = new StringBuilder(view.sql());
        references.stream()
                .filter(reference -> reference.written().getQueryPeriod().isEmpty() && !qualifiesColumn(reference.name()))
                .sorted(Comparator.comparing(reference -> -offset(reference.written().getName().getOriginalParts().getFirst())))
                .forEachOrdered(reference -> replacements.apply(reference.name()).ifPresent(replacement -> {
                    List<Identifier> name = reference.written().getName().getOriginalParts();
                    sql.replace(
                            offset(isWholeQuery(reference) ? reference.written() : name.getFirst()),
                            offset(name.getLast()) + formatSql(name.getLast()).length(),
                            formatSql(inPlaceOf(reference, replacement)).strip());
                }));
        return sql.toString();
    }

    private static Node inPlaceOf(Reference reference, Replacement replacement)
    {
        Relation relation = replacement.relation();
        if (reference.parent() instanceof TableFunctionTableArgument) {
            return relation instanceof Table table ? new Table(table.getName()) : reference.written();
        }
        if (replacement.columns().isPresent() || isWholeQuery(reference)) {
            Select select = replacement.columns()
                    .map(columns -> new Select(NOWHERE, false, columns))
                    .orElseGet(() -> selectList(new AllColumns(NOWHERE)));
            relation = subquery(simpleQuery(select, relation));
        }
        boolean isNamedByParent = reference.parent() instanceof AliasedRelation || reference.parent() instanceof PatternRecognitionRelation;
        boolean needsName = !isWholeQuery(reference) && !isNamedByParent;
        boolean hasName = relation instanceof Table table && table.getName().getSuffix().equals(reference.name().table());
        return needsName && !hasName ? new AliasedRelation(relation, quotedIdentifier(reference.name().table()), null) : relation;
    }

    // As in TABLE t
    private static boolean isWholeQuery(Reference reference)
    {
        return reference.parent() instanceof Query || reference.parent() instanceof SetOperation;
    }

    private boolean qualifiesColumn(TableName name)
    {
        return preOrder(root)
                .filter(DereferenceExpression.class::isInstance)
                .map(node -> DereferenceExpression.getQualifiedName((DereferenceExpression) node))
                .anyMatch(written -> written != null && written.hasSuffix(QualifiedName.of(name.schema(), name.table())));
    }

    private int offset(Node node)
    {
        NodeLocation location = node.getLocation().orElseThrow();
        int lineStart = 0;
        for (int line = 1; line < location.getLineNumber(); line++) {
            lineStart = view.sql().indexOf('\n', lineStart) + 1;
        }
        return view.sql().offsetByCodePoints(lineStart, location.getColumnNumber() - 1);
    }

    private void collect(Node node, Node parent, WithNames withNames)
    {
        if (!(node instanceof Table table)) {
            node.getChildren().forEach(child -> collect(child, node, withNames));
            return;
        }
        List<String> parts = table.getName().getParts().reversed();
        Optional<String> schema = parts.stream().skip(1).findFirst().or(view::schema);
        Optional<String> catalog = parts.stream().skip(2).findFirst().or(view::catalog);
        if (schema.isPresent() && catalog.isPresent() && withNames.queryOf(table).isEmpty()) {
            references.add(new Reference(table, new TableName(catalog.get(), schema.get(), parts.getFirst()), parent));
        }
    }
}
