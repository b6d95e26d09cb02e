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
package io.openivm.rules.testing;

import com.google.common.base.Throwables;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs scripts for {@link ViewTester}, such as those that the differential test prints, and shows the statements of the last refresh.
 */
public final class RunScript
{
    private RunScript() {}

    public static void main(String[] files)
            throws IOException
    {
        int status = 0;
        for (String file : files) {
            try {
                ViewTester tester = ViewTester.given(Files.readString(Path.of(file)));
                System.out.println(String.join(";\n\n", tester.statements()));
                System.out.println(file + ": passed");
            }
            catch (RuntimeException | AssertionError e) {
                System.out.println(file + ": failed\n" + Throwables.getStackTraceAsString(e));
                status = 1;
            }
        }
        System.exit(status);
    }
}
