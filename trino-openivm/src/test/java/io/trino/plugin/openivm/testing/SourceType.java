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

import java.util.List;

/**
 * A type that an Iceberg table can have. In a transform or a derivation, {@code #} stands for a column of it.
 *
 * @param values those at its ends, and others that storage is known to mistake
 * @param transforms to partition by
 * @param derivations expressions over it, many of types that Iceberg lacks
 */
record SourceType(String name, List<String> values, List<String> transforms, List<String> derivations)
{
    static final List<SourceType> ALL = List.of(
            new SourceType("boolean", List.of("true", "false"), List.of("#"), List.of("NOT #")),
            new SourceType(
                    "integer",
                    List.of("-2147483648", "-1", "0", "7", "2147483647"),
                    List.of("#", "bucket(#, 2)", "truncate(#, 10)"),
                    List.of("CAST(# % 100 AS tinyint)", "CAST(# % 30000 AS smallint)", "(# % 1000) * INTERVAL '1' MONTH")),
            new SourceType(
                    "bigint",
                    List.of("BIGINT '-9223372036854775808'", "-1", "0", "9223372036854775807"),
                    List.of("#", "bucket(#, 2)", "truncate(#, 10)"),
                    List.of("CAST(# AS number)", "(# % 1000) * INTERVAL '1' SECOND")),
            new SourceType(
                    "real",
                    List.of("0e0", "-0e0", "nan()", "infinity()", "-infinity()", "REAL '1.4e-45'", "REAL '3.4028235e38'", "0.1e0"),
                    List.of("#"),
                    List.of("-#", "ROW(#)")),
            new SourceType(
                    "double",
                    List.of("0e0", "-0e0", "nan()", "infinity()", "-infinity()", "4.9e-324", "-1.7976931348623157e308", "0.1e0"),
                    List.of("#"),
                    List.of("-#", "ARRAY[#]")),
            new SourceType("decimal(4, 2)", List.of("-99.99", "0", "0.01", "99.99"), List.of("#", "bucket(#, 2)"), List.of("# * 10")),
            new SourceType(
                    "decimal(38, 10)",
                    List.of("-9999999999999999999999999999.9999999999", "0", "0.0000000001", "9999999999999999999999999999.9999999999"),
                    List.of("#", "bucket(#, 2)"),
                    List.of("-#")),
            new SourceType(
                    "varchar",
                    List.of("''", "'a'", "'a '", "'null'", "'../%2F='", "U&'\\0000'", "U&'\\FFFF'", "U&'\\+10FFFF'", "rpad('a', 17, U&'\\+10FFFF')"),
                    List.of("#", "bucket(#, 2)", "truncate(#, 1)"),
                    List.of("CAST(# AS char(2))", "CAST(# AS json)", "rpad(#, 300, 'x')")),
            new SourceType(
                    "varbinary",
                    List.of("X''", "X'00'", "X'7F'", "X'80'", "X'FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF'"),
                    List.of("#", "bucket(#, 2)"),
                    List.of("CAST(md5(#) AS ipaddress)")),
            new SourceType(
                    "date",
                    List.of(
                            "DATE '0001-01-01'",
                            "DATE '1582-10-10'",
                            "DATE '1969-12-31'",
                            "DATE '1970-01-01'",
                            "DATE '9999-12-31'",
                            "DATE '-5877641-06-23'",
                            "DATE '5881580-07-11'"),
                    List.of("#", "year(#)", "month(#)", "bucket(#, 2)"),
                    List.of("ARRAY[#]")),
            new SourceType(
                    "time(6)",
                    List.of("TIME '00:00:00'", "TIME '12:00:00.000001'", "TIME '23:59:59.999999'"),
                    List.of("#", "bucket(#, 2)"),
                    List.of("CAST(# AS time(12))", "CAST(# AS time(0))")),
            new SourceType(
                    "timestamp(6)",
                    List.of(
                            "TIMESTAMP '1969-12-31 23:59:59.5'",
                            "TIMESTAMP '1970-01-01 00:00:00.5'",
                            "TIMESTAMP '1969-12-31 23:59:58.000001'",
                            "TIMESTAMP '2024-02-29 23:59:59.999999'",
                            "TIMESTAMP '0001-01-01 00:00:00'",
                            "TIMESTAMP '1582-10-10 12:00:00'",
                            "TIMESTAMP '9999-12-31 23:59:59.999999'"),
                    List.of("#", "year(#)", "day(#)", "hour(#)", "bucket(#, 2)"),
                    List.of("CAST(# AS timestamp(3))", "CAST(# AS timestamp(12))", "with_timezone(#, '+05:45')")),
            new SourceType(
                    "timestamp(6) with time zone",
                    List.of(
                            "TIMESTAMP '1969-12-31 23:59:59.5 UTC'",
                            "TIMESTAMP '1970-01-01 00:00:00.5 UTC'",
                            "TIMESTAMP '1969-12-31 23:59:58.000001 UTC'",
                            "TIMESTAMP '2024-02-29 23:59:59.999999 UTC'",
                            "TIMESTAMP '0001-01-01 00:00:00 UTC'",
                            "TIMESTAMP '1582-10-10 12:00:00 UTC'",
                            "TIMESTAMP '9999-12-31 23:59:59.999999 UTC'"),
                    List.of("#", "month(#)", "day(#)", "hour(#)"),
                    List.of("# AT TIME ZONE 'Asia/Kathmandu'", "ARRAY[ROW(#)]")),
            new SourceType(
                    "timestamp(9)",
                    List.of(
                            "TIMESTAMP '1969-12-31 23:59:59.5'",
                            "TIMESTAMP '1970-01-01 00:00:00.5'",
                            "TIMESTAMP '1969-12-31 23:59:58.000001'",
                            "TIMESTAMP '2024-02-29 23:59:59.999999'",
                            "TIMESTAMP '1677-09-22 00:00:00.000000001'",
                            "TIMESTAMP '2262-04-11 00:00:00.999999999'"),
                    List.of("#", "day(#)"),
                    List.of("CAST(# AS timestamp(6))")),
            new SourceType(
                    "timestamp(9) with time zone",
                    List.of(
                            "TIMESTAMP '1969-12-31 23:59:59.5 UTC'",
                            "TIMESTAMP '1970-01-01 00:00:00.5 UTC'",
                            "TIMESTAMP '1969-12-31 23:59:58.000001 UTC'",
                            "TIMESTAMP '2024-02-29 23:59:59.999999 UTC'",
                            "TIMESTAMP '1677-09-22 00:00:00.000000001 UTC'",
                            "TIMESTAMP '2262-04-11 00:00:00.999999999 UTC'"),
                    List.of("#", "day(#)"),
                    List.of("# AT TIME ZONE '-03:15'")),
            new SourceType(
                    "uuid",
                    List.of(
                            "UUID '00000000-0000-0000-0000-000000000000'",
                            "UUID '7fffffff-ffff-ffff-8000-000000000000'",
                            "UUID 'ffffffff-ffff-ffff-ffff-ffffffffffff'"),
                    List.of("#", "bucket(#, 2)"),
                    List.of("CAST(# AS varchar)")),
            new SourceType("array(double)", List.of("ARRAY[]", "ARRAY[NULL]", "ARRAY[0e0, nan()]", "ARRAY[-0e0, nan()]"), List.of(), List.of("reverse(#)")),
            new SourceType(
                    "array(timestamp(6))",
                    List.of("ARRAY[]", "ARRAY[TIMESTAMP '1969-12-31 23:59:59.5', NULL]", "ARRAY[TIMESTAMP '2020-01-01 00:00:00']"),
                    List.of(),
                    List.of("element_at(#, 1)")),
            new SourceType(
                    "map(varchar, integer)",
                    List.of("MAP()", "MAP(ARRAY['z', 'm', 'a'], ARRAY[1, NULL, 3])", "MAP(ARRAY['a', 'z', 'm'], ARRAY[3, 1, NULL])"),
                    List.of(),
                    List.of("map_keys(#)", "map_entries(#)")),
            new SourceType(
                    "array(map(bigint, double))",
                    List.of("ARRAY[NULL]", "ARRAY[MAP(ARRAY[3, 1, 2], ARRAY[-0e0, 0e0, 1e0])]", "ARRAY[MAP(), MAP(ARRAY[9, 8], ARRAY[1e0, 2e0])]"),
                    List.of(),
                    List.of("transform(#, m -> map_values(m))")),
            new SourceType(
                    "row(a real, m map(date, varchar))",
                    List.of("ROW(NULL, NULL)", "ROW(-0e0, MAP(ARRAY[DATE '2020-01-02', DATE '2020-01-01'], ARRAY['x', 'y']))", "ROW(0e0, MAP())"),
                    List.of(),
                    List.of("#.a", "map_keys(#.m)")));

    boolean isPrimitive()
    {
        return !transforms.isEmpty();
    }

    boolean hasMap()
    {
        return name.contains("map(");
    }
}
