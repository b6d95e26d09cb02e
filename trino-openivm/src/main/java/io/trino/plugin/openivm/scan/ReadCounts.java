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
package io.trino.plugin.openivm.scan;

import io.trino.spi.connector.ConnectorPageSource;

/**
 * What a split has read so far, from however many files.
 */
final class ReadCounts
{
    private long decodedRows;
    private long reachedRows;
    private long closedBytes;
    private long closedNanos;

    void decoded(long rows)
    {
        decodedRows += rows;
    }

    void reached(int rows)
    {
        reachedRows += rows;
    }

    /**
     * The rows of the pages that the bounds of their keys do not rule out.
     */
    long reachedRows()
    {
        return reachedRows;
    }

    void closed(ConnectorPageSource file)
    {
        closedBytes += file.getCompletedBytes();
        closedNanos += file.getReadTimeNanos();
    }

    long decodedRows()
    {
        return decodedRows;
    }

    long closedBytes()
    {
        return closedBytes;
    }

    long closedNanos()
    {
        return closedNanos;
    }
}
