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
package io.openivm.benchmark;

import com.google.common.collect.ObjectArrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.nio.file.Path;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Shows that the benchmark runs and that its results agree with their baselines. It asserts nothing about time.
 */
final class TestBenchmarkMain
{
    @Test
    void testTinyRun(@TempDir Path data)
    {
        assertThat(report(data, "tpch", "--queries=12", "--rates=1", "--changes=clustered,live", "--two-baselines")).content()
                .contains("## Clustered, 1.0%", "## Live read", "| q12 ", "x (q12)");
        assertThat(data.resolve("sf0.01/results/speed-up.svg")).content().contains("<polyline", "Clustered");
    }

    @ParameterizedTest
    @EnabledIfSystemProperty(named = "openivm.suites", matches = "true")
    @CsvSource(delimiter = ';', textBlock =
            """
            tpch --queries=5 --changes=scattered,trickle,ten_rows,upsert; Ten rows of each dimension
            everyday --everyday-views=latency,revenue;                    Mixed
            warehouse --models=raw_cash --warm-up-batches=0;              with updates and deletes: the costliest steps
            regret --regret-views=cleaning --regret-rates=0;              Regret, one row
            fixed --samples=1 --workers=2;                                four_stages
            width --columns=8;                                            Wide views
            glue --samples=1 --queries=6;                                 AWSGlue.UpdateTable
            files --files=10000;                                          10,000 files
            ageing --refreshes=10;                                        metadata.json
            idle --idle-views=10;                                         10 idle views
            """)
    void testSuite(String arguments, String expected, @TempDir Path data)
    {
        assertThat(report(data, arguments.split(" "))).content().contains(expected);
    }

    @Test
    void testBadOptionsStartNoServer(@TempDir Path data)
    {
        for (String option : new String[] {"--queries=23", "--rates=90", "--scale=0", "--repetitions=0", "--changes=other", "--samples=0", "nothing"}) {
            assertThat(BenchmarkMain.run("--data=" + data, option)).as(option).isNotZero();
        }
        for (String option : new String[] {"--models=other", "--warm-up-batches=-1", "--regret-views=other", "--regret-rates=51"}) {
            assertThat(BenchmarkMain.run("--data=" + data, "warehouse", "regret", option)).as(option).isNotZero();
        }
        assertThat(data).isEmptyDirectory();
    }

    private static Path report(Path data, String... arguments)
    {
        String[] tiny = {"--data=" + data, "--scale=0.01", "--warm-ups=0", "--cold", "--heap=2g", "--quick-start"};
        assertThat(BenchmarkMain.run(ObjectArrays.concat(arguments, tiny, String.class))).isZero();
        return data.resolve("sf0.01/results/report.md");
    }
}
