<?xml version="1.0" encoding="UTF-8"?>
<!-- The class path of a Nessie server. It has no parent, so that Trino's versions do not apply. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <groupId>io.openivm</groupId>
    <artifactId>nessie-jars</artifactId>
    <version>1</version>
    <packaging>pom</packaging>

    <dependencies>
        <dependency>
            <groupId>org.projectnessie.nessie</groupId>
            <artifactId>nessie-jaxrs-testextension</artifactId>
            <version>0.108.1</version>
        </dependency>

        <dependency>
            <groupId>org.projectnessie.nessie</groupId>
            <artifactId>nessie-versioned-storage-inmemory</artifactId>
            <version>0.108.1</version>
        </dependency>

        <!-- Maven would choose an older one than its CDI extension needs -->
        <dependency>
            <groupId>org.hibernate.validator</groupId>
            <artifactId>hibernate-validator</artifactId>
            <version>9.1.1.Final</version>
        </dependency>
    </dependencies>
</project>
