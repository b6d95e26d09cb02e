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
package io.trino.plugin.openivm.base;

import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

final class TestFailures
{
    @Test
    void testHiveRefusesAnotherColumnType()
    {
        String refusal = "The following columns have types incompatible with the existing columns in their respective positions :\n_ivm_sum";
        assertThat(Failures.explain("Cannot create v", new CommitStateUnknownException(new IllegalStateException(refusal))))
                .hasMessageContaining("hive.metastore.disallow.incompatible.col.type.changes=false")
                .hasMessageNotContaining("Cannot determine");
    }
}
