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
import io.openivm.rules.spi.Catalog;
import io.openivm.rules.spi.FunctionTraits;
import io.openivm.rules.tree.InlineFunctions;
import io.openivm.rules.tree.NotIncrementalException;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.FunctionSpecification;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.util.AstUtils;

import java.util.List;
import java.util.function.Function;

/**
 * The functions that a query declares by {@code WITH FUNCTION}. Each statement that calls one declares them again.
 */
record DeclaredFunctions(List<FunctionSpecification> declarations)
{
    DeclaredFunctions
    {
        declarations = ImmutableList.copyOf(declarations);
    }

    boolean declares(QualifiedName name)
    {
        return declarations.stream().anyMatch(declaration -> declaration.getName().equals(name));
    }

    Expression bind(FunctionCall call)
    {
        return declares(call.getName()) ? InlineFunctions.call(call, declarations) : call;
    }

    /**
     * @throws NotIncrementalException unless each function's result follows from its arguments, and none changes what generated SQL means
     */
    void check(Catalog catalog, Function<QualifiedName, FunctionTraits> functions)
    {
        for (FunctionSpecification declaration : declarations) {
            String name = declaration.getName().getSuffix();
            // The engine does not list its hidden functions
            if (catalog.isBuiltin(declaration.getName()) || name.equals("fail") || name.startsWith("$")) {
                throw new NotIncrementalException("The inline function %s hides a built-in one, which a delta may need; give it another name".formatted(name));
            }
            List<Node> nodes = AstUtils.preOrder(declaration).toList();
            if (nodes.stream().anyMatch(Volatility::isClock) || ClockConversions.mayBeAmong(nodes, ImmutableList.of(), catalog.timeZone())) {
                throw new NotIncrementalException("The inline function %s reads the clock; pass it current_date as an argument instead".formatted(name));
            }
            nodes.forEach(node -> Volatility.check(node, functions));
        }
    }
}
