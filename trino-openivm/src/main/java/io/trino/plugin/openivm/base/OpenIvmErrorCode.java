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

import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;

import static io.trino.spi.ErrorType.EXTERNAL;
import static io.trino.spi.ErrorType.INSUFFICIENT_RESOURCES;
import static io.trino.spi.ErrorType.INTERNAL_ERROR;
import static io.trino.spi.ErrorType.USER_ERROR;

public enum OpenIvmErrorCode
        implements ErrorCodeSupplier
{
    OPENIVM_NOT_INCREMENTAL(0, USER_ERROR),
    OPENIVM_CONNECTION_FAILED(1, EXTERNAL),
    OPENIVM_STATEMENT_QUEUED(2, INSUFFICIENT_RESOURCES),
    OPENIVM_CONCURRENT_CHANGE(3, EXTERNAL),
    OPENIVM_UNSUPPORTED_FORMAT(4, EXTERNAL),
    OPENIVM_STORAGE_ERROR(5, EXTERNAL),
    OPENIVM_INTERNAL_ERROR(6, INTERNAL_ERROR),
    OPENIVM_VERIFICATION_FAILED(7, INTERNAL_ERROR),
    OPENIVM_NOT_VERIFIABLE(8, USER_ERROR),
    OPENIVM_EXPECTATION_FAILED(9, USER_ERROR),
    OPENIVM_SNAPSHOT_EXPIRED(10, USER_ERROR),
    OPENIVM_PURGE_INCOMPLETE(11, USER_ERROR);

    private final ErrorCode errorCode;

    OpenIvmErrorCode(int code, ErrorType type)
    {
        errorCode = new ErrorCode(code + 0x0560_0000, name(), type);
    }

    @Override
    public ErrorCode toErrorCode()
    {
        return errorCode;
    }
}
