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

import io.openivm.state.upkeep.Compaction;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Which rows of a table a scan reads. An empty id stands for the table before its first snapshot.
 */
public sealed interface TableVersion
{
    Pattern SYNTAX = Pattern.compile("openivm:(?:rows at (?<at>-?\\d+|none)"
            + "|changes from (?<from>-?\\d+|none) to (?<to>-?\\d+|none)"
            + "|fragments at (?<fragments>-?\\d+)(?<erasure> to erase)?)");

    /**
     * The value to give in {@code FOR VERSION AS OF}.
     */
    String text();

    default LongStream snapshotIds()
    {
        return switch (this) {
            case Snapshot(OptionalLong id) -> id.stream();
            case Changes(OptionalLong from, OptionalLong to) -> LongStream.concat(from.stream(), to.stream());
            case Fragments(long id, Compaction.Goal _) -> LongStream.of(id);
        };
    }

    /**
     * Empty if the text is not a version, so that it can only be the name of a branch or tag.
     */
    static Optional<TableVersion> parse(String text)
    {
        Matcher matcher = SYNTAX.matcher(text);
        if (!matcher.matches()) {
            return Optional.empty();
        }
        try {
            if (matcher.group("at") != null) {
                return Optional.of(new Snapshot(parseId(matcher.group("at"))));
            }
            if (matcher.group("from") != null) {
                return Optional.of(new Changes(parseId(matcher.group("from")), parseId(matcher.group("to"))));
            }
            Compaction.Goal goal = matcher.group("erasure") == null ? Compaction.Goal.SPEED : Compaction.Goal.ERASURE;
            return Optional.of(new Fragments(Long.parseLong(matcher.group("fragments")), goal));
        }
        catch (NumberFormatException _) {
            return Optional.empty();
        }
    }

    private static OptionalLong parseId(String text)
    {
        return text.equals("none") ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text));
    }

    private static String format(OptionalLong id)
    {
        return id.isPresent() ? String.valueOf(id.orElseThrow()) : "none";
    }

    record Snapshot(OptionalLong id)
            implements TableVersion
    {
        @Override
        public String text()
        {
            return "openivm:rows at " + format(id);
        }
    }

    record Changes(OptionalLong from, OptionalLong to)
            implements TableVersion
    {
        @Override
        public String text()
        {
            return "openivm:changes from %s to %s".formatted(format(from), format(to));
        }
    }

    /**
     * The rows in those files of a snapshot that a compaction rewrites.
     */
    record Fragments(long id, Compaction.Goal goal)
            implements TableVersion
    {
        @Override
        public String text()
        {
            return "openivm:fragments at " + id + (goal == Compaction.Goal.ERASURE ? " to erase" : "");
        }
    }
}
