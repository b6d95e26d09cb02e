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
package io.trino.plugin.openivm.procedure;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.trino.spi.procedure.Procedure;

import java.util.List;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * The procedures that this connector adds to Iceberg's: in schema {@code system} and, so that {@code CALL openivm.refresh} resolves, in schema {@code openivm}.
 */
public class Procedures
{
    private final List<Procedure> procedures;

    @Inject
    public Procedures(
            RefreshProcedure refresh,
            RefreshSchemaProcedure refreshSchema,
            ThawProcedure thaw,
            SchedulerProcedures scheduler,
            AcknowledgeProcedure acknowledge,
            MaintenanceProcedures maintenance)
    {
        List<Procedure> inSystem = ImmutableList.of(
                refresh.procedure(),
                refreshSchema.procedure(),
                thaw.procedure(),
                scheduler.pauseProcedure(),
                scheduler.resumeProcedure(),
                scheduler.cancelProcedure(),
                acknowledge.procedure(),
                maintenance.verifyProcedure(),
                maintenance.tidyProcedure());
        procedures = inSystem.stream()
                .flatMap(procedure -> Stream.of(procedure, inSchema("openivm", procedure)))
                .collect(toImmutableList());
    }

    public List<Procedure> all()
    {
        return procedures;
    }

    private static Procedure inSchema(String schema, Procedure procedure)
    {
        return new Procedure(schema, procedure.getName(), procedure.getArguments(), procedure.getMethodHandle());
    }
}
