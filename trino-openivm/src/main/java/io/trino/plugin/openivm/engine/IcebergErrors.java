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

import io.trino.plugin.iceberg.IcebergErrorCode;
import io.trino.spi.ErrorCodeSupplier;

/**
 * The error codes of the embedded connector that this one raises or looks for.
 */
public final class IcebergErrors
{
    public static final ErrorCodeSupplier ICEBERG_FILESYSTEM_ERROR = IcebergErrorCode.ICEBERG_FILESYSTEM_ERROR;
    public static final ErrorCodeSupplier ICEBERG_INVALID_METADATA = IcebergErrorCode.ICEBERG_INVALID_METADATA;
    public static final ErrorCodeSupplier ICEBERG_MISSING_METADATA = IcebergErrorCode.ICEBERG_MISSING_METADATA;
    public static final ErrorCodeSupplier ICEBERG_WRITER_CLOSE_ERROR = IcebergErrorCode.ICEBERG_WRITER_CLOSE_ERROR;

    private IcebergErrors() {}
}
