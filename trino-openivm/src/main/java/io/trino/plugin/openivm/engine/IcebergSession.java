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

import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.trino.plugin.iceberg.IcebergSessionProperties;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;
import java.util.function.IntUnaryOperator;

/**
 * The session properties of the embedded connector.
 */
public final class IcebergSession
{
    private IcebergSession() {}

    public static boolean isStatisticsEnabled(ConnectorSession session)
    {
        return IcebergSessionProperties.isStatisticsEnabled(session);
    }

    public static Duration getDynamicFilteringWaitTimeout(ConnectorSession session)
    {
        return IcebergSessionProperties.getDynamicFilteringWaitTimeout(session);
    }

    public static Optional<DataSize> getSplitSize(ConnectorSession session)
    {
        return IcebergSessionProperties.getSplitSize(session);
    }

    public static double getMinimumAssignedSplitWeight(ConnectorSession session)
    {
        return IcebergSessionProperties.getMinimumAssignedSplitWeight(session);
    }

    /**
     * How many rows the Parquet reader puts in a page, from those of the page before or 0. It holds until a column is decoded.
     */
    public static IntUnaryOperator parquetPageRows(ConnectorSession session)
    {
        int most = IcebergSessionProperties.getParquetMaxReadBlockRowCount(session);
        return before -> Math.clamp(2L * before, 1, most);
    }

    public static int maxPartitionsPerWriter(ConnectorSession session)
    {
        return IcebergSessionProperties.maxPartitionsPerWriter(session);
    }
}
