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
package io.trino.plugin.openivm.engine;

import io.trino.plugin.openivm.base.Failures;
import io.trino.spi.TrinoException;

import static io.trino.spi.StandardErrorCode.ABANDONED_TASK;
import static io.trino.spi.StandardErrorCode.NO_NODES_AVAILABLE;
import static io.trino.spi.StandardErrorCode.PAGE_TRANSPORT_ERROR;
import static io.trino.spi.StandardErrorCode.PAGE_TRANSPORT_TIMEOUT;
import static io.trino.spi.StandardErrorCode.REMOTE_BUFFER_CLOSE_FAILED;
import static io.trino.spi.StandardErrorCode.REMOTE_HOST_GONE;
import static io.trino.spi.StandardErrorCode.REMOTE_TASK_ERROR;
import static io.trino.spi.StandardErrorCode.REMOTE_TASK_FAILED;
import static io.trino.spi.StandardErrorCode.REMOTE_TASK_MISMATCH;
import static io.trino.spi.StandardErrorCode.SERVER_SHUTTING_DOWN;
import static io.trino.spi.StandardErrorCode.SERVER_STARTING_UP;
import static io.trino.spi.StandardErrorCode.TOO_MANY_REQUESTS_FAILED;

/**
 * What the plugin knows of how this version of Trino plans and runs statements.
 */
public final class EngineProfile
{
    private EngineProfile() {}

    /**
     * Whether a statement failed because a node died, was shutting down or could not be reached.
     */
    public static boolean isNodeFailure(TrinoException failure)
    {
        return Failures.hasCode(
                failure,
                ABANDONED_TASK,
                NO_NODES_AVAILABLE,
                PAGE_TRANSPORT_ERROR,
                PAGE_TRANSPORT_TIMEOUT,
                REMOTE_BUFFER_CLOSE_FAILED,
                REMOTE_HOST_GONE,
                REMOTE_TASK_ERROR,
                REMOTE_TASK_FAILED,
                REMOTE_TASK_MISMATCH,
                SERVER_SHUTTING_DOWN,
                SERVER_STARTING_UP,
                TOO_MANY_REQUESTS_FAILED);
    }
}
