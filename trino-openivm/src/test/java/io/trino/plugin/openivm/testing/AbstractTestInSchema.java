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

import io.trino.plugin.openivm.refresh.Decision;
import io.trino.plugin.openivm.refresh.RefreshResult;
import io.trino.plugin.openivm.source.ReasonCode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.parallel.Execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Gives each test a schema of its own.
 */
@Execution(SAME_THREAD)
public abstract class AbstractTestInSchema
{
    protected TestingSchema schema;

    @BeforeEach
    void createSchema()
    {
        schema = TestingSchema.create();
    }

    @AfterEach
    void dropSchema()
    {
        schema.close();
    }

    protected void execute(String... statements)
    {
        schema.execute(statements);
    }

    /**
     * Refreshes a view in its default mode, and checks its rows and the way that it took.
     */
    protected RefreshResult assertRefresh(String view, Decision.Method method, ReasonCode code)
    {
        RefreshResult result = schema.check(view);
        assertThat(result.decision())
                .as(result.decision().reason())
                .extracting(Decision::method, Decision::code)
                .containsExactly(method, code);
        return result;
    }

    protected RefreshResult assertIncremental(String view)
    {
        RefreshResult result = schema.checkIncremental(view);
        assertThat(result.decision().method()).as(result.decision().reason()).isEqualTo(Decision.Method.INCREMENTAL);
        return result;
    }

    protected void assertRebuilt(String view, ReasonCode code)
    {
        assertRefresh(view, Decision.Method.FULL, code);
    }
}
