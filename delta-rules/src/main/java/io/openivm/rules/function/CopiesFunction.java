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
package io.openivm.rules.function;

import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.function.IsNull;
import io.trino.spi.function.ScalarFunction;
import io.trino.spi.function.SqlType;

import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.TypeUtils.writeNativeValue;

/**
 * An array of a given length, for {@code UNNEST} to repeat a row by.
 */
@ScalarFunction(value = "$ivm_copies", hidden = true)
public final class CopiesFunction
{
    private static final Block ONE = writeNativeValue(BOOLEAN, true);
    private static final Block NONE = ONE.copyRegion(0, 0);

    private CopiesFunction() {}

    @SqlType("array(boolean)")
    public static Block copies(@SqlType("bigint") long count, @IsNull boolean isNull)
    {
        if (isNull || count < 1) {
            return NONE;
        }
        if (count == 1) {
            return ONE;
        }
        if (count > Integer.MAX_VALUE) {
            throw new TrinoException(NUMERIC_VALUE_OUT_OF_RANGE, "Too many copies of one row: " + count);
        }
        return RunLengthEncodedBlock.create(ONE, (int) count);
    }
}
