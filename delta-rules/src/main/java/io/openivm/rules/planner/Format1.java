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
package io.openivm.rules.planner;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import io.openivm.rules.print.PlanPrinter;
import io.openivm.rules.spi.Field;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Statistics;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.stage.CompiledStage;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.QualifiedName;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Table;

import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/**
 * Stored format 1 has no plan, only a hash of the SQL of all stages. Where the query still compiles to that hash,
 * the stages that give it are the ones that are stored.
 */
final class Format1
{
    private Format1() {}

    static StoredPlan stagesOf(RulePlan rules, String signature)
    {
        // Its tables are sorted by the types of their columns alone
        RulePlan asStored = new RulePlan(Lists.transform(rules.entries(), entry -> {
            StoredOperator stored = entry.stored();
            return new RulePlan.Entry(new StoredOperator(stored.id(), stored.operator(), stored.visible(), stored.names()), entry.rule());
        }));
        List<CompiledStage> stages = LayOutTables.apply(asStored, StoredPlan.NONE, Statistics.NONE, Format1::text).stages();
        String all = stages.stream().map(stage -> stage.name() + text(stage)).collect(joining("\n"));
        if (!Hashing.sha256().hashString(all, UTF_8).toString().equals(signature)) {
            return StoredPlan.NONE;
        }

        // Two tables that now count as one may have broken ties differently, and it is not known which one a reader saw
        Multiset<String> signatures = HashMultiset.create(Lists.transform(stages, stage -> stage.stored().signature()));
        return new StoredPlan(stages.stream()
                .filter(stage -> stage.isRepeatable() || signatures.count(stage.stored().signature()) == 1)
                .map(CompiledStage::stored)
                .collect(toImmutableList()));
    }

    private static String text(CompiledStage stage)
    {
        List<String> names = Lists.transform(stage.fields(), Field::name);
        return stage.fields() + "\n" + SqlFormatter.formatSql(PlanPrinter.print(stage.definition(), names, (input, _) -> placeholder(input)));
    }

    private static Relation placeholder(Input input)
    {
        List<String> parts = switch (input) {
            case Input.Source source -> ImmutableList.of(source.name().schema(), source.name().table(), "@" + source.ref().orElse(""));
            case Input.State state -> ImmutableList.of(state.stage());
            case Input.External _ -> throw new IllegalArgumentException("an external table is printed by its name");
        };
        return new Table(QualifiedName.of(Lists.transform(parts, part -> new Identifier(part, true))));
    }
}
