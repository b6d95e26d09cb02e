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
package io.openivm.rules.testing;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.CatalogRelation;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.FunctionTraits;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.spi.TableName;
import io.openivm.rules.spi.ViewQuery;
import io.trino.Session;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition.ViewColumn;
import io.trino.spi.function.FunctionKind;
import io.trino.spi.function.FunctionMetadata;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.Type;
import io.trino.sql.SqlFormatter;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.ColumnDefinition;
import io.trino.sql.tree.CreateTable;
import io.trino.sql.tree.CreateTableAsSelect;
import io.trino.sql.tree.CreateView;
import io.trino.sql.tree.Delete;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Insert;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.Statement;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.Update;

import java.time.Instant;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.sql.SqlFormatter.formatSql;
import static java.lang.Math.toIntExact;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * A set of in-memory tables and views that only its own queries see, as {@code test.data}.
 * Catalogs {@code tpch} and {@code tpcds} are there too, as relations without versions.
 */
public final class Database
        implements Catalog
{
    public static final String CATALOG = "test";
    public static final String SCHEMA = "data";

    private static final SqlParser PARSER = new SqlParser();

    private final Engine engine = Engine.INSTANCE;
    private final String id = engine.register(this);
    private final Map<String, History> tables = new HashMap<>();
    private final Map<String, Supplier<Rows>> temporaryTables = new HashMap<>();
    private final Map<String, ConnectorViewDefinition> views = new HashMap<>();
    private Instant now = Instant.parse("2024-06-15T12:00:00Z");
    private ZoneId timeZone = ZoneId.of("UTC");
    private boolean awaitsDynamicFilters;

    public static Type type(String text)
    {
        return Engine.INSTANCE.type(text);
    }

    public static boolean canCoerce(Type from, Type to)
    {
        return Engine.INSTANCE.canCoerce(from, to);
    }

    public Collection<FunctionMetadata> builtins()
    {
        return engine.builtins(session(ImmutableMap.of()));
    }

    public static ViewQuery viewQuery(String sql)
    {
        return new ViewQuery(sql, Optional.of(CATALOG), Optional.of(SCHEMA), ImmutableMap.of());
    }

    /**
     * Runs a query as the oracle, so without dynamic filters, which can lose rows whose keys are NULL.
     */
    public Rows query(String sql)
    {
        return query(sql, ImmutableMap.of("enable_dynamic_filtering", "false"));
    }

    public Rows query(String sql, Map<String, String> sessionProperties)
    {
        return engine.execute(session(sessionProperties), sql);
    }

    /**
     * Runs {@code CREATE TABLE}, {@code CREATE VIEW}, {@code INSERT}, {@code UPDATE} or {@code DELETE}.
     */
    public Database execute(String... statements)
    {
        for (String sql : statements) {
            execute(PARSER.createStatement(sql));
        }
        return this;
    }

    public void createTable(String name, Rows rows)
    {
        tables.put(name, History.of(rows));
    }

    public void insert(String table, Rows rows)
    {
        tables.put(table, history(table).add(rows));
    }

    public void delete(String table, IntStream positions)
    {
        tables.put(table, history(table).remove(positions));
    }

    public Rows rows(String table)
    {
        return history(table).current();
    }

    @Override
    public CatalogRelation resolve(TableName name, Optional<QueryPeriod> period)
    {
        List<Field> fields = name.catalog().equals(CATALOG) && tables.containsKey(name.table())
                ? fieldsOf(history(name.table()).rows().columns())
                : describe("TABLE " + formatSql(new Table(name.toQualifiedName())));
        if (!name.catalog().equals(CATALOG)) {
            return new CatalogRelation.Untracked(new Input.External(name, period), fields);
        }
        checkArgument(period.isEmpty(), "Test tables have no named versions");
        return view(name.table())
                .<CatalogRelation>map(view -> new CatalogRelation.View(viewQuery(view.getOriginalSql()), fields))
                .orElseGet(() -> new CatalogRelation.Tracked(new Input.Source(name, Optional.empty()), name, fields));
    }

    @Override
    public List<Field> describe(Query query)
    {
        return describe(formatSql(query));
    }

    public List<Field> describe(String sql)
    {
        return fieldsOf(engine.describe(session(ImmutableMap.of()), sql));
    }

    private static List<Field> fieldsOf(List<ColumnMetadata> columns)
    {
        return columns.stream()
                .map(column -> new Field(column.getName(), new SqlType(column.getType().getDisplayName())))
                .collect(toImmutableList());
    }

    @Override
    public FunctionTraits function(QualifiedName name)
    {
        List<FunctionMetadata> overloads = engine.functions(session(ImmutableMap.of()), name);
        return new FunctionTraits(
                overloads.stream().anyMatch(function -> function.getKind() == FunctionKind.AGGREGATE),
                overloads.stream().allMatch(FunctionMetadata::isDeterministic));
    }

    @Override
    public boolean isBuiltin(QualifiedName name)
    {
        return !engine.functions(session(ImmutableMap.of()), name).isEmpty();
    }

    @Override
    public boolean succeeds(Query query)
    {
        try {
            query(formatSql(query));
            return true;
        }
        catch (TrinoException | ArithmeticException _) {
            return false;
        }
    }

    @Override
    public ZoneId timeZone()
    {
        return timeZone;
    }

    public void setTimeZone(ZoneId timeZone)
    {
        this.timeZone = timeZone;
    }

    void execute(Statement statement)
    {
        switch (statement) {
            case CreateTable create -> createTable(create.getName().getSuffix(), Rows.of(columns(create), ImmutableList.of()));
            case CreateTableAsSelect create -> createTable(create.getName().getSuffix(), query(formatSql(create.getQuery())));
            case CreateView create -> createView(create.getName().getSuffix(), formatSql(create.getQuery()));
            case Insert insert -> {
                checkArgument(insert.getColumns().isEmpty(), "INSERT must give every column");
                String table = insert.getTarget().getSuffix();
                List<ColumnMetadata> columns = history(table).rows().columns();
                insert(table, Constants.rows(insert.getQuery(), columns).orElseGet(() -> cast(formatSql(insert.getQuery()), columns)));
            }
            case Delete delete -> {
                String table = delete.getTable().getName().getSuffix();
                delete(table, matches(table, delete.getWhere()));
            }
            case Update update -> update(update);
            default -> throw new IllegalArgumentException("Unsupported statement: " + formatSql(statement));
        }
    }

    Rows cast(String query, List<ColumnMetadata> columns)
    {
        return query("SELECT %s FROM (%s) source (%s)".formatted(
                columns.stream().map(column -> castTo(column, quoted(column))).collect(joining(", ")),
                query,
                columns.stream().map(Database::quoted).collect(joining(", "))));
    }

    int countStages(String sql, Map<String, String> sessionProperties)
    {
        return engine.countStages(session(sessionProperties), sql);
    }

    History history(String table)
    {
        return requireNonNull(tables.get(table), () -> "No table " + table);
    }

    void settle()
    {
        tables.replaceAll((_, history) -> history.settle());
    }

    void putTemporary(String name, Supplier<Rows> rows)
    {
        temporaryTables.put(name, Suppliers.memoize(rows::get));
    }

    Optional<Rows> table(String name)
    {
        return Optional.ofNullable(tables.get(name)).map(History::current)
                .or(() -> Optional.ofNullable(temporaryTables.get(name)).map(Supplier::get));
    }

    Optional<ConnectorViewDefinition> view(String name)
    {
        return Optional.ofNullable(views.get(name));
    }

    Instant now()
    {
        return now;
    }

    void setNow(Instant now)
    {
        this.now = now;
    }

    boolean awaitsDynamicFilters()
    {
        return awaitsDynamicFilters;
    }

    void setAwaitsDynamicFilters(boolean awaitsDynamicFilters)
    {
        this.awaitsDynamicFilters = awaitsDynamicFilters;
    }

    private void createView(String name, String sql)
    {
        List<ViewColumn> columns = engine.describe(session(ImmutableMap.of()), sql).stream()
                .map(column -> new ViewColumn(column.getName(), column.getType().getTypeId(), Optional.empty()))
                .collect(toImmutableList());
        views.put(name, new ConnectorViewDefinition(sql, Optional.of(CATALOG), Optional.of(SCHEMA), columns, Optional.empty(), Optional.empty(), true, ImmutableList.of()));
    }

    private void update(Update update)
    {
        String table = update.getTable().getName().getSuffix();
        Map<String, String> assignments = update.getAssignments().stream()
                .collect(toImmutableMap(assignment -> assignment.getName().getValue().toLowerCase(ENGLISH), assignment -> formatSql(assignment.getValue())));
        Rows updated = query("SELECT %s FROM %s WHERE %s".formatted(
                history(table).rows().columns().stream()
                        .map(column -> castTo(column, assignments.getOrDefault(column.getName(), quoted(column))))
                        .collect(joining(", ")),
                table,
                condition(update.getWhere())));
        delete(table, matches(table, update.getWhere()));
        insert(table, updated);
    }

    private IntStream matches(String table, Optional<Expression> where)
    {
        Rows rows = rows(table);
        putTemporary("$numbered", () -> rows.withHidden("$position", IntStream.range(0, rows.size()).asLongStream().toArray()));
        return query("SELECT \"$position\" FROM \"$numbered\" %s WHERE %s".formatted(table, condition(where))).toList().stream()
                .mapToInt(row -> toIntExact((long) row.getFirst()));
    }

    private List<ColumnMetadata> columns(CreateTable create)
    {
        return create.getElements().stream()
                .map(ColumnDefinition.class::cast)
                .map(column -> new ColumnMetadata(column.getName().getSuffix(), engine.type(formatSql(column.getType()))))
                .collect(toImmutableList());
    }

    private Session session(Map<String, String> properties)
    {
        Session.SessionBuilder session = engine.sessionBuilder().setSource(id).setStart(now).setTimeZoneKey(TimeZoneKey.getTimeZoneKey(timeZone.getId()));
        properties.forEach(session::setSystemProperty);
        return session.build();
    }

    private static String condition(Optional<Expression> where)
    {
        return where.map(SqlFormatter::formatSql).orElse("true");
    }

    private static String castTo(ColumnMetadata column, String expression)
    {
        return "CAST(%s AS %s) AS %s".formatted(expression, column.getType().getDisplayName(), quoted(column));
    }

    private static String quoted(ColumnMetadata column)
    {
        return '"' + column.getName().replace("\"", "\"\"") + '"';
    }
}
