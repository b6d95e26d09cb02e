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
package io.trino.plugin.openivm.plan;

import com.google.common.primitives.Longs;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.StringLiteral;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * The text that stands for a {@code FOR VERSION AS OF}: a snapshot id if it is a number, or else a branch or tag.
 */
public final class SourceRefs
{
    private SourceRefs() {}

    static Optional<String> of(QueryPeriod period)
    {
        if (period.getRangeType() != QueryPeriod.RangeType.VERSION || period.getStart().isPresent()) {
            return Optional.empty();
        }
        return switch (period.getEnd().orElseThrow()) {
            case LongLiteral id -> Optional.of(String.valueOf(id.getParsedValue()));
            case StringLiteral name when Longs.tryParse(name.getValue()) == null -> Optional.of(name.getValue());
            default -> Optional.empty();
        };
    }

    /**
     * Empty if the table no longer has it.
     */
    public static OptionalLong resolve(Table table, String ref)
    {
        Long id = Longs.tryParse(ref);
        Snapshot snapshot = id == null ? table.snapshot(ref) : table.snapshot(id);
        return snapshot == null ? OptionalLong.empty() : OptionalLong.of(snapshot.snapshotId());
    }
}
