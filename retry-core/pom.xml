<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.transientretry</groupId>
    <artifactId>transient-retry-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>retry-core</artifactId>
  <name>Transient Retry core</name>
  <description>Policies, the decision function and the blocking and future drivers. Needs only the JDK.</description>

  <properties>
    <maven.compiler.release>${oldest.java}</maven.compiler.release>
    <module.name>dev.transientretry</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
      </plugin>
      <!-- mvn -pl retry-core test-compile pitest:mutationCoverage -->
      <plugin>
        <groupId>org.pitest</groupId>
        <artifactId>pitest-maven</artifactId>
        <version>1.30.2</version>
        <dependencies>
          <dependency>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-junit5-plugin</artifactId>
            <version>1.2.3</version>
          </dependency>
        </dependencies>
        <configuration>
          <mutationThreshold>90</mutationThreshold>
          <threads>2</threads>
          <timeoutConstant>2000</timeoutConstant>
          <parseSurefireArgLine>false</parseSurefireArgLine>
          <excludedTestClasses>
            <class>dev.transientretry.LayersTest</class>
          </excludedTestClasses>
          <outputFormats>
            <format>HTML</format>
            <format>CSV</format>
          </outputFormats>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
