<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.literatim</groupId>
    <artifactId>literatim-connectors</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>literatim-connector-mysql</artifactId>
  <description>The MySQL and MariaDB target.</description>

  <dependencies>
    <dependency>
      <groupId>dev.literatim</groupId>
      <artifactId>literatim-connector-sql</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Speaks to MySQL and MariaDB alike, and never serves LOAD DATA LOCAL from a file that the server names. -->
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
    </dependency>
  </dependencies>
</project>
