<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.literatim</groupId>
    <artifactId>literatim-connectors</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>literatim-connector-sql</artifactId>
  <description>What the PostgreSQL and the MySQL target share.</description>

  <dependencies>
    <dependency>
      <groupId>dev.literatim</groupId>
      <artifactId>literatim-connector-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Only its connection options and provider are used, and they need nothing else. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-jdbc-core</artifactId>
      <version>4.1.0-2.2</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
