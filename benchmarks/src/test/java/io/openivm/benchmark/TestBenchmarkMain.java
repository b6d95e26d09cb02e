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

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
        assertThat(BenchmarkMain.run(
                "tpch",
                "regret",
                "warehouse",
                "--regret-views=cleaning",
                "--regret-rates=0",
                "--models=raw_cash",
                "--warm-up-batches=0",
                "--data=" + data,
                "--scale=0.01",
                "--queries=12",
                "--rates=1",
                "--changes=clustered,scattered,live,upsert",
                "--warm-ups=0",
                "--cold",
                "--heap=2g",
                "--jvm-option=-XX:TieredStopAtLevel=1"))
                .isZero();

        Path results = data.resolve("sf0.01/results");
        assertThat(results.resolve("report.md")).content().contains("## Clustered, 1.0%", "## Scattered, 1.0%", "## Live read", "## Upserts", "| q12 ")
                .contains("## Regret, one row", "one day appended", "with updates and deletes: the costliest steps", "| raw_cash ");
        assertThat(results.resolve("speed-up.svg")).content().contains("<polyline", "Clustered", "Scattered");
    }

    @Test
    void testBadOptionsStartNoServer(@TempDir Path data)
    {
        for (String option : new String[] {"--queries=23", "--rates=90", "--scale=0", "--repetitions=0", "--changes=other", "nothing"}) {
            assertThat(BenchmarkMain.run("--data=" + data, option)).as(option).isNotZero();
        }
        for (String option : new String[] {"--models=other", "--warm-up-batches=-1", "--regret-views=other", "--regret-rates=51"}) {
            assertThat(BenchmarkMain.run("--data=" + data, "warehouse", "regret", option)).as(option).isNotZero();
        }
        assertThat(data).isEmptyDirectory();
    }
}
