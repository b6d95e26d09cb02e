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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Version;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.SortItem;
import io.trino.sql.tree.WindowSpecification;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Locale.ENGLISH;

/**
 * A relational operator over bags of rows. Its outputs are distinct columns, and the inputs of a join share none.
 * Scalar expressions are Trino's syntax trees, without subqueries, over the outputs of the node's inputs.
 */
public sealed interface Plan
{
    List<Column> outputs();

    List<Plan> children();

    Plan withChildren(List<Plan> children);

    List<Expression> expressions();

    sealed interface Leaf
            extends Plan
    {
        @Override
        default List<Plan> children()
        {
            return ImmutableList.of();
        }

        @Override
        default Plan withChildren(List<Plan> children)
        {
            return this;
        }
    }

    sealed interface Join
            extends Plan {}

    sealed interface Unary
            extends Plan
    {
        Plan input();

        Plan withInput(Plan input);

        @Override
        default List<Plan> children()
        {
            return ImmutableList.of(input());
        }

        @Override
        default Plan withChildren(List<Plan> children)
        {
            return withInput(children.getFirst());
        }
    }

    /**
     * @param fields the field of the input that each output reads
     * @param key outputs in which no two rows are equal
     */
    record Scan(Input input, Version version, Map<Column, String> fields, Optional<List<Column>> key)
            implements Leaf
    {
        public Scan
        {
            fields = ImmutableMap.copyOf(fields);
        }

        public Scan(Input input, Version version, Map<Column, String> fields)
        {
            this(input, version, fields, Optional.empty());
        }

        @Override
        public List<Column> outputs()
        {
            return ImmutableList.copyOf(fields.keySet());
        }

        @Override
        public List<Expression> expressions()
        {
            return ImmutableList.of();
        }
    }

    /**
     * There may be no rows, and no columns.
     */
    record Values(List<Column> outputs, List<List<Expression>> rows)
            implements Leaf
    {
        @Override
        public List<Expression> expressions()
        {
            return rows.stream().flatMap(List::stream).collect(toImmutableList());
        }
    }

    record Project(Plan input, List<Assignment> assignments)
            implements Unary
    {
        public Project
        {
            assignments = ImmutableList.copyOf(assignments);
        }

        @Override
        public List<Column> outputs()
        {
            return Plans.columnsOf(assignments);
        }

        @Override
        public Plan withInput(Plan input)
        {
            return new Project(input, assignments);
        }

        @Override
        public List<Expression> expressions()
        {
            return Plans.expressionsOf(assignments);
        }
    }

    record Filter(Plan input, Expression predicate)
            implements Unary
    {
        @Override
        public List<Column> outputs()
        {
            return input.outputs();
        }

        @Override
        public Plan withInput(Plan input)
        {
            return new Filter(input, predicate);
        }

        @Override
        public List<Expression> expressions()
        {
            return ImmutableList.of(predicate);
        }
    }

    record InnerJoin(List<Plan> children, List<Expression> conjuncts)
            implements Join
    {
        public InnerJoin
        {
            children = ImmutableList.copyOf(children);
            conjuncts = ImmutableList.copyOf(conjuncts);
            checkArgument(children.size() >= 2, "a join needs two inputs");
        }

        @Override
        public List<Column> outputs()
        {
            return children.stream().flatMap(child -> child.outputs().stream()).collect(toImmutableList());
        }

        @Override
        public Plan withChildren(List<Plan> children)
        {
            return new InnerJoin(children, conjuncts);
        }

        @Override
        public List<Expression> expressions()
        {
            return conjuncts;
        }
    }

    /**
     * A join that keeps every row of one side or of both. A bound query has no right joins.
     */
    record OuterJoin(Side preserved, Plan left, Plan right, List<Expression> conjuncts)
            implements Join
    {
        public enum Side
        {
            LEFT, RIGHT, BOTH
        }

        @Override
        public List<Column> outputs()
        {
            return Plans.concat(left.outputs(), right.outputs());
        }

        @Override
        public List<Plan> children()
        {
            return ImmutableList.of(left, right);
        }

        @Override
        public Plan withChildren(List<Plan> children)
        {
            return new OuterJoin(preserved, children.get(0), children.get(1), conjuncts);
        }

        @Override
        public List<Expression> expressions()
        {
            return conjuncts;
        }
    }

    /**
     * Each left row, with a mark that says whether some right row satisfies the conjuncts. The mark is never NULL.
     */
    record MarkJoin(Plan left, Plan right, List<Expression> conjuncts, Column mark)
            implements Join
    {
        @Override
        public List<Column> outputs()
        {
            return Plans.concat(left.outputs(), ImmutableList.of(mark));
        }

        @Override
        public List<Plan> children()
        {
            return ImmutableList.of(left, right);
        }

        @Override
        public Plan withChildren(List<Plan> children)
        {
            return new MarkJoin(children.get(0), children.get(1), conjuncts, mark);
        }

        @Override
        public List<Expression> expressions()
        {
            return conjuncts;
        }
    }

    /**
     * Each row with the rows that a generator makes of it.
     *
     * @param elements every column that the generator yields
     * @param outer whether a row without elements is kept, padded with NULLs
     */
    record Unnest(Plan input, List<Expression> expressions, List<Column> elements, Generator generator, boolean outer)
            implements Unary
    {
        @Override
        public List<Column> outputs()
        {
            return Plans.concat(input.outputs(), elements);
        }

        @Override
        public Plan withInput(Plan input)
        {
            return new Unnest(input, expressions, elements, generator, outer);
        }
    }

    /**
     * The outputs of each child match the union's by position, and have exactly their types.
     */
    record UnionAll(List<Plan> children, List<Column> outputs)
            implements Plan
    {
        public UnionAll
        {
            children = ImmutableList.copyOf(children);
            outputs = ImmutableList.copyOf(outputs);
            for (Plan child : children) {
                checkArgument(child.outputs().size() == outputs.size(), "the branches of a union differ in width");
            }
        }

        @Override
        public Plan withChildren(List<Plan> children)
        {
            return new UnionAll(children, outputs);
        }

        @Override
        public List<Expression> expressions()
        {
            return ImmutableList.of();
        }
    }

    /**
     * Without keys there is exactly one row. Each aggregate is a {@link FunctionCall}. In a bound query its filter, its sort keys
     * and those of its arguments that depend on the row are plain column references, lambdas aside.
     */
    record Aggregate(Plan input, List<Column> keys, List<Assignment> aggregates)
            implements Unary
    {
        @Override
        public List<Column> outputs()
        {
            return Plans.concat(keys, Plans.columnsOf(aggregates));
        }

        @Override
        public Plan withInput(Plan input)
        {
            return new Aggregate(input, keys, aggregates);
        }

        @Override
        public List<Expression> expressions()
        {
            return Plans.expressionsOf(aggregates);
        }
    }

    /**
     * The input's columns and window functions over one partitioning. Each function carries its whole {@link WindowSpecification},
     * partitioned by references to exactly these columns, and ordered by plain column references.
     */
    record Window(Plan input, List<Column> partition, List<Assignment> functions)
            implements Unary
    {
        @Override
        public List<Column> outputs()
        {
            return Plans.concat(input.outputs(), Plans.columnsOf(functions));
        }

        @Override
        public Plan withInput(Plan input)
        {
            return new Window(input, partition, functions);
        }

        @Override
        public List<Expression> expressions()
        {
            return Plans.expressionsOf(functions);
        }
    }

    /**
     * The rows of each partition whose rank is at most the count, with that rank. Sort keys are plain column references; there may be none.
     */
    record TopN(Plan input, List<Column> partition, List<SortItem> order, Ranking ranking, long count, Column rank)
            implements Unary
    {
        public enum Ranking
        {
            ROW_NUMBER, RANK, DENSE_RANK;

            public FunctionCall function()
            {
                return Sql.call(name().toLowerCase(ENGLISH));
            }
        }

        @Override
        public List<Column> outputs()
        {
            return Plans.concat(input.outputs(), ImmutableList.of(rank));
        }

        @Override
        public Plan withInput(Plan input)
        {
            return new TopN(input, partition, order, ranking, count, rank);
        }

        @Override
        public List<Expression> expressions()
        {
            return order.stream().map(SortItem::getSortKey).collect(toImmutableList());
        }
    }

    /**
     * A row pattern, kept as the user wrote it.
     *
     * @param clause {@code MATCH_RECOGNIZE}, or a {@code SELECT} with a window that has a pattern; its own input is ignored
     * @param fields the name by which the clause knows each output of the input, in order
     * @param partition the columns of the input that the clause partitions by; the first outputs carry their values, in this order
     * @param outputs all that the clause yields, in order; none is a column of the input
     */
    record MatchRecognize(Plan input, Relation clause, List<String> fields, List<Column> partition, List<Column> outputs)
            implements Unary
    {
        @Override
        public Plan withInput(Plan input)
        {
            return new MatchRecognize(input, clause, fields, partition, outputs);
        }

        @Override
        public List<Expression> expressions()
        {
            return ImmutableList.of();
        }
    }

    /**
     * Its input, which several parents share by sharing this node. It is stored as a stage in a bound query, and is a {@code WITH} query in a derived one.
     *
     * @param keys if there are any, it has one parent, and is stored so that rows can be found by them
     */
    record Shared(String name, Plan input, List<Column> keys)
            implements Unary
    {
        public Shared(String name, Plan input)
        {
            this(name, input, ImmutableList.of());
        }

        @Override
        public List<Column> outputs()
        {
            return input.outputs();
        }

        @Override
        public Plan withInput(Plan input)
        {
            return new Shared(name, input, keys);
        }

        @Override
        public List<Expression> expressions()
        {
            return ImmutableList.of();
        }
    }
}
