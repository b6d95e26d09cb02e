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
import io.openivm.rules.spi.SqlType;
import io.openivm.rules.tree.Column;
import io.openivm.rules.tree.Expressions;
import io.openivm.rules.tree.NotIncrementalException;
import io.openivm.rules.tree.Plan;
import io.trino.sql.tree.AtLocal;
import io.trino.sql.tree.AtTimeZone;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.DataType;
import io.trino.sql.tree.DateTimeDataType;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.FunctionSpecification;
import io.trino.sql.tree.GenericDataType;
import io.trino.sql.tree.GenericLiteral;
import io.trino.sql.tree.IntervalLiteral;
import io.trino.sql.tree.JsonValue;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.NullLiteral;
import io.trino.sql.tree.RowDataType;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.TypeParameter;
import io.trino.sql.util.AstUtils;

import java.time.ZoneId;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.openivm.rules.tree.Plans.nodesOf;
import static io.openivm.rules.tree.Sql.argumentsOf;

/**
 * The conversions of a time of day that read the clock. As a timestamp it gets today's date, and in a named zone it gets the zone's present offset.
 */
public final class ClockConversions
{
    private enum Kind
    {
        TIME, ZONED_TIME, TIMESTAMP, ZONED_TIMESTAMP, TEXT, OTHER;

        boolean isTime()
        {
            return this == TIME || this == ZONED_TIME;
        }
    }

    /**
     * @param readsClock whether it does for an operand whose type has these scalar types in it
     */
    private record Conversion(Expression operand, Predicate<List<Kind>> readsClock) {}

    private ClockConversions() {}

    /**
     * Whether the nodes may hold such a conversion, judging without their types.
     *
     * @param columns the types of all columns that they may read
     */
    public static boolean mayBeAmong(List<Node> nodes, Collection<SqlType> columns, ZoneId zone)
    {
        if (nodes.stream().allMatch(node -> conversion(node, zone).isEmpty()) && hasOneOffset(zone)) {
            return false;
        }
        Set<Kind> present = kindsAmong(nodes, columns);
        return coercesTime(present, zone) || nodes.stream()
                .flatMap(node -> conversion(node, zone).stream())
                .anyMatch(conversion -> present.stream().map(ImmutableList::of).anyMatch(conversion.readsClock()));
    }

    static void check(Plan plan, TypeResolver types, ZoneId zone)
    {
        for (Plan node : nodesOf(plan)) {
            List<Column> inputs = node.children().stream().flatMap(child -> child.outputs().stream()).toList();
            Map<String, SqlType> inputTypes = inputs.stream().collect(toImmutableMap(Column::name, Column::type, (first, _) -> first));
            boolean found = node instanceof Plan.MatchRecognize match && mayBeAmong(AstUtils.preOrder(match.clause()).toList(), inputTypes.values(), zone);
            for (Expression expression : node.expressions()) {
                List<SqlType> read = Expressions.references(expression).stream().map(inputTypes::get).toList();
                found |= isIn(expression, read, operand -> types.typeOf(operand, inputs), zone);
            }
            if (found) {
                throw new NotIncrementalException("The query converts a time of day to a timestamp, or to or from a time zone whose offset changes, " +
                        "which reads the clock. Add the time to a date as an interval, or give the zone as an offset");
            }
        }
    }

    private static boolean isIn(Expression expression, List<SqlType> columns, Function<Expression, SqlType> types, ZoneId zone)
    {
        List<Node> nodes = AstUtils.preOrder(expression).toList();
        if (!mayBeAmong(nodes, columns, zone)) {
            return false;
        }
        return coercesTime(kindsAmong(nodes, columns), zone) || nodes.stream()
                .flatMap(node -> conversion(node, zone).stream())
                .anyMatch(conversion -> RelationBinder.readsLambdaArgument(conversion.operand())
                        || conversion.readsClock().test(kindsOf(types.apply(conversion.operand()).syntax())));
    }

    // Wherever the two meet, the time takes the session's offset
    private static boolean coercesTime(Set<Kind> present, ZoneId zone)
    {
        return present.contains(Kind.TIME) && present.contains(Kind.ZONED_TIME) && !hasOneOffset(zone);
    }

    private static Optional<Conversion> conversion(Node node, ZoneId zone)
    {
        return Optional.ofNullable(switch (node) {
            case Cast cast when !(cast.getExpression() instanceof NullLiteral) -> {
                List<Kind> targets = kindsOf(cast.getType());
                boolean matters = Stream.of(Kind.values()).anyMatch(source -> castReadsClock(ImmutableList.of(source), targets, zone));
                yield matters ? new Conversion(cast.getExpression(), sources -> castReadsClock(sources, targets, zone)) : null;
            }
            case AtTimeZone at -> toZone(at.getValue(), hasOneOffset(at.getTimeZone()), zone);
            case AtLocal at -> toZone(at.getValue(), hasOneOffset(zone), zone);
            case FunctionCall call when call.getName().getSuffix().equals("at_timezone") -> {
                yield toZone(argumentsOf(call).getFirst(), hasOneOffset(argumentsOf(call).getLast()), zone);
            }
            default -> null;
        });
    }

    private static Conversion toZone(Expression operand, boolean hasOneOffset, ZoneId session)
    {
        return new Conversion(operand, kinds -> kinds.stream().anyMatch(kind -> hasOneOffset ? kind == Kind.TIME && !hasOneOffset(session) : kind.isTime()));
    }

    private static boolean castReadsClock(List<Kind> sources, List<Kind> targets, ZoneId zone)
    {
        if (sources.size() == targets.size()) {
            return IntStream.range(0, sources.size()).anyMatch(leaf -> castReadsClock(sources.get(leaf), targets.get(leaf), zone));
        }
        return sources.stream().anyMatch(source -> targets.stream().anyMatch(target -> castReadsClock(source, target, zone)));
    }

    private static boolean castReadsClock(Kind source, Kind target, ZoneId zone)
    {
        return switch (target) {
            case TIMESTAMP, ZONED_TIMESTAMP -> source.isTime();
            case ZONED_TIME -> (source == Kind.TIME || source == Kind.TIMESTAMP || source == Kind.TEXT) && !hasOneOffset(zone);
            case TIME, TEXT, OTHER -> false;
        };
    }

    private static boolean hasOneOffset(ZoneId zone)
    {
        return zone.getRules().isFixedOffset();
    }

    private static boolean hasOneOffset(Expression zone)
    {
        return zone instanceof IntervalLiteral || (zone instanceof StringLiteral name && name.getValue().matches("UTC|[+-]\\d.*"));
    }

    // Functions make text and timestamps out of other types, but no time
    private static Set<Kind> kindsAmong(List<Node> nodes, Collection<SqlType> columns)
    {
        Set<Kind> kinds = EnumSet.of(Kind.TEXT, Kind.TIMESTAMP);
        columns.stream().distinct().filter(type -> type.text().contains("time")).forEach(type -> kinds.addAll(kindsOf(type.syntax())));
        for (Node node : nodes) {
            switch (node) {
                case Cast cast -> kinds.addAll(kindsOf(cast.getType()));
                case JsonValue value -> value.getReturnedType().ifPresent(type -> kinds.addAll(kindsOf(type)));
                case FunctionSpecification function -> function.getParameters().forEach(parameter -> kinds.addAll(kindsOf(parameter.getType())));
                case GenericLiteral literal when literal.getType().equalsIgnoreCase("time") -> {
                    kinds.add(literal.getValue().matches(".*[+-].*") ? Kind.ZONED_TIME : Kind.TIME);
                }
                default -> {}
            }
        }
        return kinds;
    }

    private static List<Kind> kindsOf(DataType type)
    {
        return switch (type) {
            case DateTimeDataType time when time.getType() == DateTimeDataType.Type.TIME -> List.of(time.isWithTimeZone() ? Kind.ZONED_TIME : Kind.TIME);
            case DateTimeDataType timestamp -> List.of(timestamp.isWithTimeZone() ? Kind.ZONED_TIMESTAMP : Kind.TIMESTAMP);
            case RowDataType row -> row.getFields().stream().flatMap(field -> kindsOf(field.getType()).stream()).toList();
            case GenericDataType generic when generic.getArguments().stream().anyMatch(TypeParameter.class::isInstance) -> generic.getArguments().stream()
                    .flatMap(argument -> argument instanceof TypeParameter parameter ? kindsOf(parameter.getValue()).stream() : Stream.empty())
                    .toList();
            case GenericDataType generic when generic.getName().getCanonicalValue().endsWith("CHAR") -> List.of(Kind.TEXT);
            default -> List.of(Kind.OTHER);
        };
    }
}
