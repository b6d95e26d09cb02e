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

import com.google.common.collect.ImmutableSet;
import io.openivm.rules.spi.FunctionTraits;
import io.openivm.rules.tree.NotIncrementalException;
import io.trino.sql.tree.CurrentCatalog;
import io.trino.sql.tree.CurrentDate;
import io.trino.sql.tree.CurrentPath;
import io.trino.sql.tree.CurrentSchema;
import io.trino.sql.tree.CurrentTime;
import io.trino.sql.tree.CurrentTimestamp;
import io.trino.sql.tree.CurrentUser;
import io.trino.sql.tree.DeterministicCharacteristic;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.LocalTime;
import io.trino.sql.tree.LocalTimestamp;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.SampledRelation;
import io.trino.sql.tree.TableFunctionInvocation;

import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Finds the constructs whose value is not a function of the tables that a query reads.
 */
final class Volatility
{
    private static final Set<String> PATTERN_FUNCTIONS = ImmutableSet.of("first", "last", "prev", "next", "classifier", "match_number");

    private Volatility() {}

    static boolean isClock(Node node)
    {
        return node instanceof CurrentDate || node instanceof CurrentTimestamp || node instanceof LocalTimestamp || isNow(node);
    }

    static boolean isNow(Node node)
    {
        return node instanceof FunctionCall function && function.getName().getSuffix().equals("now") && function.getArguments().isEmpty();
    }

    /**
     * Whether the call is part of the syntax of row patterns, so that no catalog knows it.
     */
    static boolean isPatternFunction(FunctionCall function)
    {
        return PATTERN_FUNCTIONS.contains(function.getName().toString());
    }

    /**
     * Why the node itself can give another result over the same tables at the same time, if it can.
     */
    static Optional<String> reason(Node node, Function<QualifiedName, FunctionTraits> functions)
    {
        return Optional.ofNullable(switch (node) {
            case SampledRelation _ -> "TABLESAMPLE picks other rows each time; filter on a hash of a key instead";
            case TableFunctionInvocation function -> "The table function %s has no changes to read".formatted(function.getName());
            case DeterministicCharacteristic declared when !declared.isDeterministic() -> "An inline function is NOT DETERMINISTIC";
            case CurrentTime _ -> "current_time changes all the time";
            case LocalTime _ -> "localtime changes all the time";
            case CurrentUser _ -> dependsOnSession("current_user");
            case CurrentCatalog _ -> dependsOnSession("current_catalog");
            case CurrentSchema _ -> dependsOnSession("current_schema");
            case CurrentPath _ -> dependsOnSession("current_path");
            case FunctionCall function when function.getName().getSuffix().equals("current_groups") -> dependsOnSession("current_groups()");
            case FunctionCall function when isNow(function) || isPatternFunction(function) -> null;
            case FunctionCall function when !functions.apply(function.getName()).deterministic() -> {
                yield "The function %s() is not deterministic".formatted(function.getName());
            }
            default -> null;
        });
    }

    static void check(Node node, Function<QualifiedName, FunctionTraits> functions)
    {
        Optional<String> reason = reason(node, functions);
        if (reason.isPresent()) {
            throw new NotIncrementalException(reason.get());
        }
    }

    private static String dependsOnSession(String construct)
    {
        return construct + " depends on the session; write its value as a literal instead";
    }
}
