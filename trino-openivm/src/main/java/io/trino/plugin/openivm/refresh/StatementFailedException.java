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

import io.trino.plugin.openivm.base.Failures;
import io.trino.plugin.openivm.engine.EngineProfile;
import io.trino.spi.TrinoException;

import static java.util.Objects.requireNonNull;

/**
 * A statement that computes rows has failed. Its message may quote data that only the view's owner may see.
 */
public final class StatementFailedException
        extends TrinoException
{
    private final String redacted;

    StatementFailedException(String message, String redacted, TrinoException cause)
    {
        super(cause::getErrorCode, message, cause);
        this.redacted = requireNonNull(redacted, "redacted is null");
    }

    /**
     * Whether it failed for the loss of a node, which says nothing about the statement.
     */
    boolean isNodeFailure()
    {
        return EngineProfile.isNodeFailure(this);
    }

    /**
     * This failure, noting that the rebuild which was tried instead has failed too.
     */
    StatementFailedException withFailedRebuild(RuntimeException failure)
    {
        TrinoException second = Failures.explain(". A rebuild failed too", failure);
        String note = ". A rebuild failed too, with " + second.getErrorCode().getName();
        StatementFailedException both = new StatementFailedException(getMessage() + second.getMessage(), redacted + note, this);
        both.addSuppressed(failure);
        return both;
    }

    /**
     * The failure as other users may see it.
     */
    public TrinoException redacted()
    {
        return new TrinoException(this::getErrorCode, redacted);
    }
}
