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
package io.openivm.rules.differential;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.openivm.rules.testing.Database;
import io.trino.spi.TrinoException;
import io.trino.spi.function.FunctionKind;
import io.trino.spi.function.FunctionMetadata;
import io.trino.spi.type.TemplateParameter;
import io.trino.spi.type.TypeTemplate;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.openivm.rules.tree.Plans.append;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * Calls of each overload that the engine lists, with arguments of random types that fit it.
 */
final class Overloads
{
    // Their results follow the clock or the session
    private static final Set<String> VOLATILE = ImmutableSet.of("now", "current_date", "current_groups");
    // Names that only their own syntax can call
    private static final Set<String> KEYWORDS = ImmutableSet.of("listagg");
    private static final int ATTEMPTS = 300;
    private static final Map<String, String> CONSTANTS = ImmutableMap.of(
            "joniregexp", "'(a)'",
            "jsonpath", "'$.a'",
            "codepoints", "'a'",
            "unknown", "NULL");

    static final List<FunctionMetadata> SCALARS = ofKind(FunctionKind.SCALAR);
    static final List<FunctionMetadata> AGGREGATES = ofKind(FunctionKind.AGGREGATE);

    /**
     * @param columns the types of the columns that the arguments read
     */
    record Call(String function, List<String> arguments, Map<String, SampleType> columns)
    {
        String sql(String suffix)
        {
            return "\"%s\"(%s%s)".formatted(function, String.join(", ", arguments), suffix);
        }
    }

    private final Random random;
    private final Map<String, SampleType> variables = new HashMap<>();

    private Overloads(Random random)
    {
        this.random = random;
    }

    private static List<FunctionMetadata> ofKind(FunctionKind kind)
    {
        return new Database().builtins().stream()
                .filter(function -> function.getKind() == kind && function.isDeterministic() && !function.isHidden())
                .filter(function -> !VOLATILE.contains(function.getCanonicalName()) && !KEYWORDS.contains(function.getCanonicalName()))
                .distinct()
                .sorted(Comparator.comparing(function -> function.getCanonicalName() + function.getSignature()))
                .collect(toImmutableList());
    }

    /**
     * Empty if the engine accepts none of the calls that were tried.
     *
     * @param prefix of the names of the columns
     */
    static Optional<Call> call(FunctionMetadata overload, String prefix, Random random)
    {
        return Stream.generate(() -> new Overloads(random).attempt(overload, prefix))
                .limit(ATTEMPTS)
                .flatMap(Optional::stream)
                .filter(Overloads::isValid)
                .findFirst();
    }

    private Optional<Call> attempt(FunctionMetadata overload, String prefix)
    {
        List<String> arguments = new ArrayList<>();
        Map<String, SampleType> columns = new LinkedHashMap<>();
        List<TypeTemplate> declared = overload.getSignature().getArgumentTypes();
        for (TypeTemplate argument : overload.getSignature().isVariableArity() ? append(declared, declared.getLast()) : declared) {
            String base = argument.baseName().toLowerCase(ENGLISH);
            Optional<String> constant = base.equals("function")
                    ? Optional.of(lambda(parametersOf(argument).size() - 1))
                    : Optional.ofNullable(CONSTANTS.get(base)).or(() -> setting(overload, arguments.size()));
            if (constant.isPresent()) {
                arguments.add(constant.orElseThrow());
                continue;
            }
            Optional<SampleType> type = typeFor(argument);
            if (type.isEmpty()) {
                return Optional.empty();
            }
            arguments.add(prefix + arguments.size());
            columns.put(arguments.getLast(), type.orElseThrow());
        }
        return Optional.of(new Call(overload.getCanonicalName(), arguments, columns));
    }

    // The arguments of an aggregate that have to be in range and the same for all rows
    private static Optional<String> setting(FunctionMetadata overload, int position)
    {
        String name = overload.getCanonicalName();
        if ((name.matches("min|max") && position == 1) || (name.matches("m(in|ax)_by") && position == 2)) {
            return Optional.of("2");
        }
        int value = name.matches("approx_most_frequent|numeric_histogram") ? 1 : 0;
        if (position == value || !name.matches("approx_.*|numeric_histogram|.digest_agg")) {
            return Optional.empty();
        }
        boolean isAccuracy = position == 3 || name.equals("approx_distinct") || (name.equals("qdigest_agg") && position == 2);
        return Optional.of(switch (overload.getSignature().getArgumentTypes().get(position).baseName()) {
            case "bigint" -> "BIGINT '3'";
            case "array" -> "ARRAY[0.5e0]";
            default -> isAccuracy ? "0.1e0" : "1e0";
        });
    }

    private String lambda(int arity)
    {
        List<String> parameters = IntStream.range(0, arity).mapToObj(position -> "p" + position).toList();
        List<String> bodies = arity == 0 ? ImmutableList.of("1") : ImmutableList.of("p0", parameters.getLast(), "p0 IS NULL", "0", "'a'");
        return "(%s) -> %s".formatted(String.join(", ", parameters), Grammar.pick(bodies, random));
    }

    private Optional<SampleType> typeFor(TypeTemplate declared)
    {
        if (declared instanceof TypeTemplate.TypeVariable(String name)) {
            return Optional.of(variables.computeIfAbsent(name, _ -> Grammar.pick(SampleType.ALL, random)));
        }
        List<Optional<SampleType>> parameters = parametersOf(declared).stream().map(this::typeFor).toList();
        if (parameters.contains(Optional.<SampleType>empty())) {
            return Optional.empty();
        }
        return switch (declared.baseName()) {
            case "array" -> parameters.getFirst().map(SampleType::arrayOf);
            case "map" -> Optional.of(SampleType.mapOf(parameters.getFirst().orElseThrow(), parameters.getLast().orElseThrow()));
            case "row" -> Optional.of(SampleType.rowOf(parameters.getFirst().orElseThrow(), parameters.getLast().orElseThrow()));
            default -> scalarFor(declared.baseName());
        };
    }

    // Often a type that has to be coerced, which may lead to another overload
    private Optional<SampleType> scalarFor(String base)
    {
        List<SampleType> exact = SampleType.ALL.stream().filter(sample -> sample.type().getBaseName().equalsIgnoreCase(base)).toList();
        if (exact.isEmpty()) {
            return Optional.empty();
        }
        SampleType type = Grammar.pick(exact, random);
        List<SampleType> coerced = SampleType.ALL.stream().filter(sample -> Database.canCoerce(sample.type(), type.type())).toList();
        return Optional.of(random.nextInt(3) == 0 ? Grammar.pick(coerced, random) : type);
    }

    private static List<TypeTemplate> parametersOf(TypeTemplate type)
    {
        return ((TypeTemplate.TypeApplication) type).parameters().stream()
                .flatMap(parameter -> parameter instanceof TemplateParameter.TypeArgument argument ? Stream.of(argument.type()) : Stream.empty())
                .toList();
    }

    private static boolean isValid(Call call)
    {
        String columns = call.columns().entrySet().stream()
                .map(column -> ", CAST(NULL AS %s) AS %s".formatted(column.getValue().name(), column.getKey()))
                .collect(joining());
        try {
            new Database().describe("SELECT %s FROM (SELECT 1 AS id%s)".formatted(call.sql(""), columns));
            return true;
        }
        catch (TrinoException | IllegalArgumentException _) {
            return false;
        }
    }
}
