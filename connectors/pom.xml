<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.literatim</groupId>
    <artifactId>literatim-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>literatim-connectors</artifactId>
  <description>The sources and the targets, a module each.</description>
  <packaging>pom</packaging>

  <modules>
    <module>common</module>
    <module>sql</module>
    <module>mysql-source</module>
    <module>vitess-source</module>
    <module>postgres</module>
    <module>mysql</module>
    <module>search</module>
    <module>kafka</module>
    <module>files</module>
    <module>iceberg-libraries</module>
    <module>iceberg</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
