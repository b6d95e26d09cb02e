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

import io.openivm.rules.spi.BindingException;
import io.openivm.state.commit.LostRaceException;
import io.openivm.state.diff.SnapshotExpiredException;
import io.openivm.state.record.UnreadableRecordException;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.stream.Stream;

import static com.google.common.base.Throwables.getRootCause;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_CONCURRENT_CHANGE;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_INTERNAL_ERROR;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_STORAGE_ERROR;
import static io.trino.plugin.openivm.base.OpenIvmErrorCode.OPENIVM_UNSUPPORTED_FORMAT;
import static io.trino.spi.StandardErrorCode.INVALID_VIEW;

public final class Failures
{
    private Failures() {}

    /**
     * The failure as users should see it: with an error code of the right kind, and saying what was being done.
     */
    public static TrinoException explain(String action, RuntimeException failure)
    {
        ErrorCode code = switch (failure) {
            case TrinoException known -> known.getErrorCode();
            case BindingException _ -> INVALID_VIEW.toErrorCode();
            case UnreadableRecordException _ -> OPENIVM_UNSUPPORTED_FORMAT.toErrorCode();
            case LostRaceException _ -> OPENIVM_CONCURRENT_CHANGE.toErrorCode();
            case UncheckedIOException _, SnapshotExpiredException _ -> OPENIVM_STORAGE_ERROR.toErrorCode();
            default -> (failure.getClass().getPackageName().startsWith("org.apache.iceberg") ? OPENIVM_STORAGE_ERROR : OPENIVM_INTERNAL_ERROR).toErrorCode();
        };
        return new TrinoException(() -> code, "%s: %s".formatted(action, describe(failure)), failure);
    }

    // Writers say which step failed, and leave it to the cause to say that the disk is full. A remote cause keeps only its class's name
    private static String describe(RuntimeException failure)
    {
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        Throwable cause = getRootCause(failure);
        // Hive's refusal arrives as a commit of unknown outcome, and may name a column that users cannot see
        if (message.contains("have types incompatible with the existing columns in their respective positions")) {
            return "The Hive metastore does not let the types of its columns change. " +
                    "Set hive.metastore.disallow.incompatible.col.type.changes=false there, or drop the view and create it again";
        }
        boolean isNews = cause.toString().startsWith(IOException.class.getName() + ": ") && !message.contains(cause.getMessage());
        return isNews ? "%s: %s".formatted(message, cause.getMessage()) : message;
    }

    public static boolean hasCode(TrinoException failure, ErrorCodeSupplier... codes)
    {
        return Stream.of(codes).anyMatch(code -> code.toErrorCode().equals(failure.getErrorCode()));
    }
}
