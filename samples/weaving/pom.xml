<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.transientretry</groupId>
    <artifactId>transient-retry-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>weaving</artifactId>
  <name>Transient Retry sample: weaving</name>
  <description>Private methods and calls from the same object, retried through AspectJ.</description>

  <properties>
    <repository.root>${project.basedir}/../..</repository.root>
    <module.name>dev.transientretry.weaving</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.transientretry</groupId>
      <artifactId>retry-spring-boot-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.transientretry</groupId>
      <artifactId>retry-spring-boot-autoconfigure</artifactId>
    </dependency>
    <dependency>
      <groupId>org.aspectj</groupId>
      <artifactId>aspectjrt</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>aspectj-maven-plugin</artifactId>
        <version>1.17.0</version>
        <dependencies>
          <dependency>
            <groupId>org.aspectj</groupId>
            <artifactId>aspectjtools</artifactId>
            <version>1.9.27</version>
          </dependency>
        </dependencies>
        <configuration>
          <complianceLevel>${maven.compiler.release}</complianceLevel>
          <aspectLibraries>
            <aspectLibrary>
              <groupId>dev.transientretry</groupId>
              <artifactId>retry-spring-boot-autoconfigure</artifactId>
            </aspectLibrary>
          </aspectLibraries>
          <!-- Weave what javac made, so that annotation processors and compiler plug-ins keep working. -->
          <sources/>
          <weaveDirectories>
            <weaveDirectory>${project.build.outputDirectory}</weaveDirectory>
          </weaveDirectories>
          <forceAjcCompile>true</forceAjcCompile>
          <Xlint>ignore</Xlint>
        </configuration>
        <executions>
          <execution>
            <phase>process-classes</phase>
            <goals>
              <goal>compile</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>run</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>process-classes</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <commandlineArgs>-classpath %classpath dev.transientretry.weaving.WeavingApplication</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
