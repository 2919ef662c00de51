<?xml version="1.0" encoding="UTF-8"?>
<!-- An application on each peer. .ci/migration tests a copy of them before and after the recipe. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.1</version>
    <relativePath/>
  </parent>

  <groupId>example</groupId>
  <artifactId>apps</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>remote</module>
    <module>on-spring-retry</module>
    <module>on-spring</module>
    <module>on-resilience4j</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
