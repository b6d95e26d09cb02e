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

import io.trino.plugin.iceberg.catalog.TrinoCatalogFactory;
import io.trino.plugin.openivm.view.UserSessions;
import io.trino.spi.connector.ConnectorSession;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.OutputFile;

import java.io.IOException;
import java.util.UUID;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * Writes to an unpartitioned table {@code (k bigint, v bigint)} through Iceberg's own API, as Spark and Flink do.
 */
public final class ForeignWriter
{
    private final TestingSchema schema;
    private final String name;

    public ForeignWriter(TestingSchema schema, String name)
    {
        this.schema = requireNonNull(schema, "schema is null");
        this.name = requireNonNull(name, "name is null");
    }

    public BaseTable table()
    {
        ConnectorSession session = schema.trino().getInstance(UserSessions.class).forUser("user");
        return schema.trino().getInstance(TrinoCatalogFactory.class).create(session.getIdentity()).loadTable(session, schema.nameOf(name));
    }

    /**
     * @param values keys and values in turn
     */
    public DataFile rows(long... values)
            throws IOException
    {
        Table table = table();
        org.apache.iceberg.io.DataWriter<Record> writer = Avro.writeData(newFile(table)).forTable(table).createWriterFunc(DataWriter::create).build();
        try (writer) {
            for (int i = 0; i < values.length; i += 2) {
                writer.write(GenericRecord.create(table.schema()).copy("k", values[i], "v", values[i + 1]));
            }
        }
        return writer.toDataFile();
    }

    public DeleteFile equalityDeletes(String column, long... values)
            throws IOException
    {
        Table table = table();
        Schema key = table.schema().select(column);
        EqualityDeleteWriter<Record> writer = Avro.writeDeletes(newFile(table))
                .forTable(table)
                .rowSchema(key)
                .equalityFieldIds(key.findField(column).fieldId())
                .createWriterFunc(DataWriter::create)
                .buildEqualityWriter();
        try (writer) {
            for (long value : values) {
                writer.write(GenericRecord.create(key).copy(column, value));
            }
        }
        return writer.toDeleteFile();
    }

    /**
     * One delete file for the same position of several data files.
     */
    public DeleteFile positionDeletes(long position, DataFile... files)
            throws IOException
    {
        Table table = table();
        PositionDeleteWriter<Record> writer = Avro.writeDeletes(newFile(table)).withSpec(table.spec()).buildPositionWriter();
        try (writer) {
            Stream.of(files).map(DataFile::location).sorted().forEach(path -> writer.write(PositionDelete.<Record>create().set(path, position)));
        }
        return writer.toDeleteFile();
    }

    private static OutputFile newFile(Table table)
    {
        return table.io().newOutputFile(table.locationProvider().newDataLocation(UUID.randomUUID() + ".avro"));
    }
}
