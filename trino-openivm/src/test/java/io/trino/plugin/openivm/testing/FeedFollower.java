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
package io.trino.plugin.openivm.testing;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import io.trino.spi.type.Type;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;

import java.util.List;

import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Keeps a copy of a view from its change feed alone.
 */
public final class FeedFollower
{
    private final TestingSchema schema;
    private final String view;
    private final Multiset<String> copy = HashMultiset.create();
    private List<Type> types = ImmutableList.of();

    public FeedFollower(TestingSchema schema, String view)
    {
        this.schema = requireNonNull(schema, "schema is null");
        this.view = requireNonNull(view, "view is null");
    }

    /**
     * Applies and acknowledges the changes, and compares the copy with the view.
     */
    public void catchUp()
    {
        MaterializedResult shape = schema.query("SELECT * FROM %s LIMIT 0".formatted(view));
        if (!shape.getTypes().equals(types)) {
            types = shape.getTypes();
            copy.clear();
            acknowledge(null);
        }
        String row = "to_hex(\"$ivm_identity\"(ROW(%s)))".formatted(String.join(", ", shape.getColumnNames()));
        String feed = "TABLE(system.changes(relation => '${schema}.%s', consumer => 'follower'))".formatted(view);
        for (MaterializedRow change : schema.query("SELECT %s, \"$weight\" FROM %s".formatted(row, feed))) {
            String identity = (String) change.getField(0);
            copy.setCount(identity, copy.count(identity) + toIntExact((long) change.getField(1)));
        }
        acknowledge(schema.stored(view).table().currentSnapshot().snapshotId());
        assertThat(schema.column("SELECT %s FROM %s".formatted(row, view))).as("the copy from the feed").containsExactlyInAnyOrderElementsOf(copy);
    }

    private void acknowledge(Long snapshot)
    {
        schema.execute("CALL system.acknowledge('${schema}.%s', 'follower', %s)".formatted(view, snapshot));
    }
}
