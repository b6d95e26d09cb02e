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
package io.trino.plugin.openivm.handle;

/**
 * The identity of a row within a snapshot: the place of its file among all of the snapshot's files, and its position in that file.
 */
public final class StoredRow
{
    private StoredRow() {}

    public static long of(int file, int position)
    {
        return (long) file << Integer.SIZE | position;
    }

    public static int file(long storedRow)
    {
        return (int) (storedRow >>> Integer.SIZE);
    }

    public static int position(long storedRow)
    {
        return (int) storedRow;
    }
}
