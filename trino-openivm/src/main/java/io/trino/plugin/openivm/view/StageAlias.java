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
package io.trino.plugin.openivm.view;

import io.openivm.rules.spi.TableName;
import io.openivm.rules.tree.Sql;
import io.trino.plugin.openivm.handle.TableVersion;
import io.trino.spi.connector.SchemaTableName;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.Table;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.util.Objects.requireNonNull;

/**
 * The name under which SQL reads and writes a stage, the view's own table included. No metastore knows it.
 * With a version it is a table that only a refresh and the view's owner can read; without, one that only a refresh can write.
 */
public record StageAlias(SchemaTableName view, String stage)
{
    private static final Pattern NAME = Pattern.compile("openivm__([^$]+)\\$(\\w+)");

    public StageAlias
    {
        requireNonNull(view, "view is null");
        requireNonNull(stage, "stage is null");
    }

    public static Optional<StageAlias> parse(SchemaTableName name)
    {
        Matcher matcher = NAME.matcher(name.getTableName());
        if (!matcher.matches()) {
            return Optional.empty();
        }
        return Optional.of(new StageAlias(new SchemaTableName(name.getSchemaName(), matcher.group(1)), matcher.group(2)));
    }

    public SchemaTableName name()
    {
        return new SchemaTableName(view.getSchemaName(), "openivm__" + view.getTableName() + "$" + stage);
    }

    public Table rowsAt(String catalog, OptionalLong snapshot)
    {
        StringLiteral version = new StringLiteral(Sql.NOWHERE, new TableVersion.Snapshot(snapshot).text());
        return new Table(Sql.NOWHERE, in(catalog).toQualifiedName(), new QueryPeriod(Sql.NOWHERE, QueryPeriod.RangeType.VERSION, version), Optional.empty());
    }

    public TableName in(String catalog)
    {
        return new TableName(catalog, view.getSchemaName(), name().getTableName());
    }
}
