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

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.airlift.json.JsonCodec;
import io.airlift.units.Duration;
import io.openivm.rules.spi.ChoicePolicy;
import io.openivm.rules.spi.StateOption;
import io.trino.plugin.openivm.base.CronSchedule;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.TypeManager;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.json.JsonCodec.listJsonCodec;
import static io.airlift.json.JsonCodec.mapJsonCodec;
import static io.trino.spi.StandardErrorCode.INVALID_MATERIALIZED_VIEW_PROPERTY;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * The properties of a materialized view that are not those of its Iceberg table.
 *
 * @param values the properties that were set, in the form that is stored
 */
public record ViewOptions(Map<String, String> values)
{
    private static final String REFRESH_MODE = "refresh_mode";
    private static final String TARGET_LAG = "target_lag";
    private static final String PAUSED = "paused";
    private static final String LIVE_READS = "live_reads";
    private static final String RETAIN_SOURCES = "retain_sources";
    private static final String REFRESH_SCHEDULE = "refresh_schedule";
    private static final String MAX_LAG = "max_lag";
    private static final String STATE_CHOICES = "state_choices";
    private static final String ON_VIOLATION = "on_violation";
    public static final String FROZEN_WHERE = "frozen_where";
    public static final String BACKFILL_FROM = "backfill_from";
    public static final String EXPECTATIONS = "expectations";
    public static final String REFRESH_SESSION_PROPERTIES = "refresh_session_properties";

    public static final Set<String> NAMES = ImmutableSet.of(
            REFRESH_MODE,
            TARGET_LAG,
            REFRESH_SCHEDULE,
            MAX_LAG,
            PAUSED,
            LIVE_READS,
            RETAIN_SOURCES,
            FROZEN_WHERE,
            BACKFILL_FROM,
            EXPECTATIONS,
            ON_VIOLATION,
            STATE_CHOICES,
            REFRESH_SESSION_PROPERTIES);
    public static final ViewOptions DEFAULT = new ViewOptions(ImmutableMap.of());

    private static final JsonCodec<Map<String, String>> MAP_CODEC = mapJsonCodec(String.class, String.class);
    private static final JsonCodec<List<String>> LIST_CODEC = listJsonCodec(String.class);
    private static final String FAIL = "fail";
    private static final String WARN = "warn";
    private static final Pattern SESSION_PROPERTY_NAME = Pattern.compile("([\\w-]+\\.)?\\w+");

    public ViewOptions
    {
        values = ImmutableMap.copyOf(values);
    }

    /**
     * None has a default, so that {@code SHOW CREATE} prints only what was set.
     */
    public static List<PropertyMetadata<?>> declarations(TypeManager typeManager)
    {
        return ImmutableList.of(
                stringProperty(REFRESH_MODE, "How the view is refreshed: auto, incremental or full", null, ViewOptions::parseMode, false),
                stringProperty(TARGET_LAG, "Refresh in the background to stay this fresh, such as '5m'", null, ViewOptions::checkDuration, false),
                stringProperty(REFRESH_SCHEDULE, "When to refresh: five cron fields, in the view's time zone", null, CronSchedule::parse, false),
                stringProperty(MAX_LAG, "The lag past which the view is behind, such as '2h'", null, ViewOptions::checkDuration, false),
                booleanProperty(PAUSED, "Do not refresh in the background", null, false),
                booleanProperty(LIVE_READS, "A read of the stale view returns current rows", null, false),
                stringProperty(
                        RETAIN_SOURCES,
                        "Spare the consumed source snapshots from expiry for at most this long, such as '7d'",
                        null,
                        ViewOptions::checkDuration,
                        false),
                stringProperty(FROZEN_WHERE, "Stored rows that match this predicate no longer follow the query", null, false),
                stringProperty(BACKFILL_FROM, "The table from which the first refresh takes the frozen rows", null, false),
                new PropertyMetadata<>(
                        EXPECTATIONS,
                        "Predicates that no row should make false",
                        new ArrayType(VARCHAR),
                        List.class,
                        null,
                        false,
                        value -> toExpectations((List<?>) value),
                        value -> value),
                stringProperty(ON_VIOLATION, "What a refresh does if a row violates an expectation: fail or warn", null, ViewOptions::checkOnViolation, false),
                stringProperty(STATE_CHOICES, "Overrules the planner, as in 'sketches=never, key_counts=always'", null, ViewOptions::parseChoices, false),
                new PropertyMetadata<>(
                        REFRESH_SESSION_PROPERTIES,
                        "Session properties for the statements of a refresh",
                        new MapType(VARCHAR, VARCHAR, typeManager.getTypeOperators()),
                        Map.class,
                        null,
                        false,
                        value -> toSessionProperties((Map<?, ?>) value),
                        value -> value));
    }

    /**
     * Sets the properties that have a value and resets the others. Names that are not in {@link #NAMES} are passed over.
     */
    public ViewOptions with(Map<String, Optional<Object>> changes)
    {
        Map<String, String> updated = new TreeMap<>(values);
        Maps.filterKeys(changes, NAMES::contains).forEach((name, value) -> value.ifPresentOrElse(
                present -> updated.put(name, toStored(name, present)),
                () -> updated.remove(name)));
        return new ViewOptions(updated);
    }

    private static String toStored(String name, Object value)
    {
        return switch (name) {
            case REFRESH_SESSION_PROPERTIES -> MAP_CODEC.toJson(toSessionProperties((Map<?, ?>) value));
            case EXPECTATIONS -> LIST_CODEC.toJson(toExpectations((List<?>) value));
            case FROZEN_WHERE, BACKFILL_FROM, REFRESH_SCHEDULE -> value.toString();
            default -> value.toString().toLowerCase(ENGLISH);
        };
    }

    /**
     * Leaves out the session properties, because the engine fails to print a map.
     */
    public Map<String, Object> toProperties()
    {
        Map<String, String> printable = Maps.filterKeys(values, name -> NAMES.contains(name) && !name.equals(REFRESH_SESSION_PROPERTIES));
        return ImmutableMap.copyOf(Maps.<String, String, Object>transformEntries(printable, (name, value) -> switch (name) {
            case PAUSED, LIVE_READS -> Boolean.parseBoolean(value);
            case EXPECTATIONS -> LIST_CODEC.fromJson(value);
            default -> value;
        }));
    }

    public RefreshMode refreshMode()
    {
        return value(REFRESH_MODE).map(ViewOptions::parseMode).orElse(RefreshMode.AUTO);
    }

    public Optional<java.time.Duration> targetLag()
    {
        return duration(TARGET_LAG);
    }

    public Optional<String> refreshSchedule()
    {
        return value(REFRESH_SCHEDULE);
    }

    /**
     * The lag past which the view is behind: its target lag, unless it has a limit of its own.
     */
    public Optional<java.time.Duration> maxLag()
    {
        return duration(MAX_LAG).or(this::targetLag);
    }

    public Optional<String> frozenWhere()
    {
        return value(FROZEN_WHERE);
    }

    public Optional<String> backfillFrom()
    {
        return value(BACKFILL_FROM);
    }

    public List<String> expectations()
    {
        return value(EXPECTATIONS).map(LIST_CODEC::fromJson).orElse(ImmutableList.of());
    }

    public boolean failsOnViolation()
    {
        return value(ON_VIOLATION).orElse(FAIL).equals(FAIL);
    }

    public ChoicePolicy choicePolicy()
    {
        return value(STATE_CHOICES).map(ViewOptions::parseChoices).orElse(ChoicePolicy.DEFAULT);
    }

    public boolean paused()
    {
        return Boolean.parseBoolean(values.get(PAUSED));
    }

    public boolean liveReads()
    {
        return Boolean.parseBoolean(values.get(LIVE_READS));
    }

    public Optional<java.time.Duration> retainSources()
    {
        return duration(RETAIN_SOURCES);
    }

    public Map<String, String> refreshSessionProperties()
    {
        return value(REFRESH_SESSION_PROPERTIES).map(MAP_CODEC::fromJson).orElse(ImmutableMap.of());
    }

    private Optional<java.time.Duration> duration(String name)
    {
        return value(name).map(text -> Duration.valueOf(text).toJavaTime());
    }

    private Optional<String> value(String name)
    {
        return Optional.ofNullable(values.get(name));
    }

    private static RefreshMode parseMode(String text)
    {
        return RefreshMode.parse(text, INVALID_MATERIALIZED_VIEW_PROPERTY);
    }

    private static void checkDuration(String text)
    {
        Duration duration;
        try {
            duration = Duration.valueOf(text);
        }
        catch (IllegalArgumentException e) {
            throw new TrinoException(
                    INVALID_MATERIALIZED_VIEW_PROPERTY,
                    "'%s' is not a duration: write a number and a unit, such as '30s', '5m', '2h' or '7d'".formatted(text),
                    e);
        }
        if (duration.getValue(SECONDS) < 1 || duration.getValue(DAYS) > 36_500) {
            throw new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "The duration '%s' must be between '1s' and '36500d'".formatted(text));
        }
    }

    private static ChoicePolicy parseChoices(String text)
    {
        try {
            return ChoicePolicy.forcing(StateOption.parseForced(text));
        }
        catch (IllegalArgumentException e) {
            throw new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, e.getMessage(), e);
        }
    }

    private static void checkOnViolation(String text)
    {
        if (!text.equalsIgnoreCase(FAIL) && !text.equalsIgnoreCase(WARN)) {
            throw new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "'%s' must be '%s' or '%s'".formatted(text, FAIL, WARN));
        }
    }

    private static List<String> toExpectations(List<?> list)
    {
        if (list.stream().anyMatch(Objects::isNull)) {
            throw new TrinoException(INVALID_MATERIALIZED_VIEW_PROPERTY, "An expectation must not be null");
        }
        return list.stream().map(String.class::cast).distinct().collect(toImmutableList());
    }

    private static Map<String, String> toSessionProperties(Map<?, ?> map)
    {
        ImmutableMap.Builder<String, String> properties = ImmutableMap.builder();
        map.forEach((name, value) -> {
            if (value == null || !SESSION_PROPERTY_NAME.matcher(name.toString()).matches()) {
                throw new TrinoException(
                        INVALID_MATERIALIZED_VIEW_PROPERTY,
                        "'%s' must be the name of a session property, with a value that is not null".formatted(name));
            }
            properties.put(name.toString(), value.toString());
        });
        return properties.buildOrThrow();
    }
}
