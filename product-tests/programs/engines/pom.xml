<?xml version="1.0" encoding="UTF-8"?>
<!-- What Spark needs to use Iceberg. It has no parent, so that Trino's versions do not apply. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <groupId>io.openivm</groupId>
    <artifactId>engines-jars</artifactId>
    <version>1</version>
    <packaging>pom</packaging>

    <dependencies>
        <dependency>
            <groupId>org.apache.iceberg</groupId>
            <artifactId>iceberg-spark-runtime-4.1_2.13</artifactId>
            <version>1.11.0</version>
        </dependency>
    </dependencies>
</project>
