<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <parent>
        <groupId>io.airlift</groupId>
        <artifactId>airbase</artifactId>
        <version>395</version>
    </parent>

    <groupId>io.openivm</groupId>
    <artifactId>openivm-root</artifactId>
    <version>0.1</version>
    <packaging>pom</packaging>

    <name>${project.artifactId}</name>
    <description>Incremental materialized views over Apache Iceberg for Trino</description>

    <inceptionYear>2026</inceptionYear>

    <licenses>
        <license>
            <name>Apache-2.0</name>
            <url>https://www.apache.org/licenses/LICENSE-2.0</url>
            <distribution>repo</distribution>
        </license>
    </licenses>

    <modules>
        <module>benchmarks</module>
        <module>delta-rules</module>
        <module>dev-server</module>
        <module>product-tests</module>
        <module>state-store</module>
        <module>trino-openivm</module>
    </modules>

    <properties>
        <project.build.targetJdk>25</project.build.targetJdk>

        <air.java.version>25</air.java.version>
        <air.check.skip-spotbugs>true</air.check.skip-spotbugs>
        <air.check.skip-pmd>true</air.check.skip-pmd>
        <air.check.skip-jacoco>true</air.check.skip-jacoco>
        <!-- Trino's own dependency graph has duplicate classes, and is used here as a whole -->
        <air.check.skip-dependency>true</air.check.skip-dependency>
        <air.check.skip-duplicate-finder>true</air.check.skip-duplicate-finder>
        <!-- A zone with daylight saving time, as in Trino's own tests -->
        <air.test.timezone>America/Bahia_Banderas</air.test.timezone>
        <air.test.jvmsize>3g</air.test.jvmsize>
        <!-- Tests plan many small queries, which never repay the work of the optimizing compiler or of a concurrent collector -->
        <air.test.jvm.additional-arguments>--add-modules=jdk.incubator.vector
            --enable-native-access=ALL-UNNAMED
            --sun-misc-unsafe-memory-access=allow
            -XX:TieredStopAtLevel=1
            -XX:ReservedCodeCacheSize=512M
            -XX:+UseSerialGC
            -Dairlift.quiet=true</air.test.jvm.additional-arguments>

        <!-- Nothing is published, and a source archive has no Git history -->
        <maven.gitcommitid.skip>true</maven.gitcommitid.skip>
        <maven.source.skip>true</maven.source.skip>

        <dep.iceberg.version>1.11.0</dep.iceberg.version>
        <dep.postgresql.version>42.7.13</dep.postgresql.version>
        <dep.trino.version>483</dep.trino.version>
    </properties>

    <dependencyManagement>
        <dependencies>
            <dependency>
                <groupId>io.trino</groupId>
                <artifactId>trino-root</artifactId>
                <version>${dep.trino.version}</version>
                <type>pom</type>
                <scope>import</scope>
            </dependency>

            <dependency>
                <groupId>com.cronutils</groupId>
                <artifactId>cron-utils</artifactId>
                <version>9.2.1</version>
            </dependency>

            <dependency>
                <groupId>io.openivm</groupId>
                <artifactId>delta-rules</artifactId>
                <version>${project.version}</version>
            </dependency>

            <dependency>
                <groupId>io.openivm</groupId>
                <artifactId>delta-rules</artifactId>
                <version>${project.version}</version>
                <type>test-jar</type>
            </dependency>

            <dependency>
                <groupId>io.openivm</groupId>
                <artifactId>dev-server</artifactId>
                <version>${project.version}</version>
            </dependency>

            <dependency>
                <groupId>io.openivm</groupId>
                <artifactId>state-store</artifactId>
                <version>${project.version}</version>
            </dependency>

            <dependency>
                <groupId>io.trino</groupId>
                <artifactId>trino-benchto-benchmarks</artifactId>
                <version>368</version>
                <exclusions>
                    <exclusion>
                        <groupId>*</groupId>
                        <artifactId>*</artifactId>
                    </exclusion>
                </exclusions>
            </dependency>

            <dependency>
                <groupId>org.apache.commons</groupId>
                <artifactId>commons-dbcp2</artifactId>
                <version>2.14.0</version>
                <exclusions>
                    <exclusion>
                        <groupId>commons-logging</groupId>
                        <artifactId>commons-logging</artifactId>
                    </exclusion>
                    <exclusion>
                        <groupId>jakarta.transaction</groupId>
                        <artifactId>jakarta.transaction-api</artifactId>
                    </exclusion>
                </exclusions>
            </dependency>

            <dependency>
                <groupId>org.apache.iceberg</groupId>
                <artifactId>iceberg-data</artifactId>
                <version>${dep.iceberg.version}</version>
                <exclusions>
                    <exclusion>
                        <groupId>org.apache.orc</groupId>
                        <artifactId>*</artifactId>
                    </exclusion>
                    <exclusion>
                        <groupId>org.apache.parquet</groupId>
                        <artifactId>*</artifactId>
                    </exclusion>
                </exclusions>
            </dependency>
        </dependencies>
    </dependencyManagement>

    <build>
        <pluginManagement>
            <plugins>
                <plugin>
                    <groupId>org.apache.maven.plugins</groupId>
                    <artifactId>maven-jar-plugin</artifactId>
                    <configuration>
                        <!-- A build that does not compile tests still has to resolve the test jars -->
                        <skip>false</skip>
                        <skipIfEmpty>false</skipIfEmpty>
                    </configuration>
                </plugin>

                <plugin>
                    <groupId>org.apache.maven.plugins</groupId>
                    <artifactId>maven-surefire-plugin</artifactId>
                    <configuration>
                        <failIfNoTests>false</failIfNoTests>
                        <!-- Each has a Trino of its own, which one test at a time cannot keep busy -->
                        <forkCount>2</forkCount>
                        <redirectTestOutputToFile>true</redirectTestOutputToFile>
                        <runOrder>alphabetical</runOrder>
                    </configuration>
                </plugin>

                <plugin>
                    <groupId>org.gaul</groupId>
                    <artifactId>modernizer-maven-plugin</artifactId>
                    <configuration>
                        <!-- Idioms of Trino's own code, which read better than their replacements -->
                        <exclusions>
                            <exclusion>com/google/common/collect/Iterables.concat:(Ljava/lang/Iterable;Ljava/lang/Iterable;)Ljava/lang/Iterable;</exclusion>
                            <exclusion>com/google/common/collect/Iterables.getLast:(Ljava/lang/Iterable;)Ljava/lang/Object;</exclusion>
                            <exclusion>com/google/common/collect/Iterables.getOnlyElement:(Ljava/lang/Iterable;)Ljava/lang/Object;</exclusion>
                            <exclusion>com/google/common/collect/Iterables.limit:(Ljava/lang/Iterable;I)Ljava/lang/Iterable;</exclusion>
                            <exclusion>com/google/common/collect/Lists.newArrayList:([Ljava/lang/Object;)Ljava/util/ArrayList;</exclusion>
                            <exclusion>java/util/Optional.get:()Ljava/lang/Object;</exclusion>
                        </exclusions>
                    </configuration>
                </plugin>
            </plugins>
        </pluginManagement>

        <plugins>
            <plugin>
                <groupId>io.trino</groupId>
                <artifactId>trino-maven-plugin</artifactId>
                <version>20</version>
                <extensions>true</extensions>
            </plugin>

            <plugin>
                <groupId>ca.vanzyl.provisio.maven.plugins</groupId>
                <artifactId>provisio-maven-plugin</artifactId>
                <version>1.1.3</version>
                <extensions>true</extensions>
            </plugin>
        </plugins>
    </build>

    <profiles>
        <profile>
            <id>old-jdk</id>
            <activation>
                <jdk>(,25)</jdk>
            </activation>
            <!-- The build's extensions would fail before the enforcer could say this; a missing module is reported before they run -->
            <modules>
                <module>[ JDK 25 is needed, with Maven 3.9.8 or later. Set JAVA_HOME, or run bin/openivm, which finds both ]</module>
            </modules>
        </profile>

        <profile>
            <id>lint</id>
            <activation>
                <property>
                    <name>air.check.skip-all</name>
                    <value>!true</value>
                </property>
            </activation>
            <build>
                <plugins>
                    <plugin>
                        <groupId>org.apache.maven.plugins</groupId>
                        <artifactId>maven-compiler-plugin</artifactId>
                        <executions>
                            <execution>
                                <id>default-compile</id>
                                <configuration>
                                    <failOnWarning>true</failOnWarning>
                                    <compilerArgs>
                                        <arg>-Xlint:all,-classfile,-path,-processing,-serial,-this-escape,-try</arg>
                                        <!-- Error Prone runs in Maven's JVM, with the flags in .mvn/jvm.config -->
                                        <arg>-XDcompilePolicy=simple</arg>
                                        <arg>--should-stop=ifError=FLOW</arg>
                                        <arg>-Xplugin:ErrorProne @${maven.multiModuleProjectDirectory}/.mvn/errorprone.config</arg>
                                    </compilerArgs>
                                    <annotationProcessorPaths>
                                        <path>
                                            <groupId>com.google.errorprone</groupId>
                                            <artifactId>error_prone_core</artifactId>
                                            <version>${dep.errorprone.version}</version>
                                        </path>
                                    </annotationProcessorPaths>
                                </configuration>
                            </execution>
                        </executions>
                    </plugin>
                </plugins>
            </build>
        </profile>
    </profiles>
</project>
