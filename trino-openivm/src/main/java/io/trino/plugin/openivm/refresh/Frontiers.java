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
package io.trino.plugin.openivm.refresh;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.openivm.rules.ViewCompiler;
import io.openivm.rules.spi.Input;
import io.openivm.rules.spi.Inputs;
import io.openivm.rules.spi.TableName;
import io.openivm.state.record.ColumnBinding;
import io.openivm.state.record.Frontier;
import io.openivm.state.record.SourcePosition;
import io.openivm.state.record.StatePosition;
import io.trino.plugin.openivm.plan.CompiledView;
import io.trino.plugin.openivm.plan.OwnedRows;
import io.trino.plugin.openivm.plan.StoredPlans;
import io.trino.plugin.openivm.source.DistinctValues;
import io.trino.plugin.openivm.source.Inspection;
import io.trino.plugin.openivm.source.Inspector;
import io.trino.plugin.openivm.source.TableChange;
import io.trino.plugin.openivm.view.AppliedFreeze;
import io.trino.spi.NodeVersion;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * Makes the frontiers that refreshes commit.
 */
public class Frontiers
{
    private static final String COMPILER_VERSION = Objects.requireNonNullElse(ViewCompiler.class.getPackage().getImplementationVersion(), "unknown");

    private final String trinoVersion;

    @Inject
    public Frontiers(NodeVersion nodeVersion)
    {
        trinoVersion = nodeVersion.toString();
    }

    boolean isFromThisRelease(Frontier frontier)
    {
        return StoredPlans.isRecordedIn(frontier) && frontier.compilerVersion().equals(COMPILER_VERSION) && frontier.trinoVersion().equals(trinoVersion);
    }

    Frontier after(RefreshPlan plan, Inputs inputs, Map<String, StatePosition> states)
    {
        CompiledView compiled = plan.compiled();
        List<SourcePosition> sources = plan.sources().entrySet().stream()
                .map(source -> position(source.getKey(), source.getValue(), compiled.sources().get(source.getKey())))
                .collect(toImmutableList());
        Map<String, String> annotations = ImmutableMap.<String, String>builder()
                .putAll(compiled.dependencies().toAnnotations())
                .putAll(OwnedRows.annotations(plan.view()))
                .putAll(Freezes.toRecord(plan.view(), compiled.plan(), plan.clock()).map(AppliedFreeze::toAnnotations).orElse(ImmutableMap.of()))
                .putAll(StoredPlans.toAnnotations(compiled.plan().stored()))
                .putAll(DistinctValues.toAnnotations(compiled.plan(), inputs))
                .putAll(plan.timings().toAnnotations(compiled.plan()))
                .buildOrThrow();
        String signature = compiled.viewStage().stored().signature();
        return new Frontier(sources, states, signature, COMPILER_VERSION, trinoVersion, plan.clock(), plan.clock(), annotations);
    }

    /**
     * The frontier on the sources' present snapshots, which hold the same rows. Empty if there is nothing to record.
     */
    static Optional<Frontier> caughtUp(Inspection inspection)
    {
        Frontier frontier = inspection.view().frontier().orElseThrow();
        List<SourcePosition> sources = frontier.sources().stream()
                .map(position -> position(Inspector.sourceOf(position), inspection.sources().get(Inspector.sourceOf(position)), position.columns().keySet()))
                .collect(toImmutableList());
        if (sources.equals(frontier.sources()) && !inspection.view().stored().wasCompacted()) {
            return Optional.empty();
        }
        return Optional.of(new Frontier(
                sources,
                frontier.states(),
                frontier.planSignature(),
                frontier.compilerVersion(),
                frontier.trinoVersion(),
                frontier.clock(),
                inspection.clock(),
                frontier.annotations()));
    }

    private static SourcePosition position(Input.Source source, TableChange table, Set<String> columns)
    {
        TableName name = source.name();
        Map<String, ColumnBinding> read = Maps.filterKeys(ColumnBinding.of(table.table()), columns::contains);
        return new SourcePosition(name.catalog(), name.schema(), name.table(), source.ref(), table.table().uuid().toString(), table.current(), read);
    }
}
