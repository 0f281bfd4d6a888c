<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.continuo</groupId>
    <artifactId>continuo</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>continuo-e2e-tests</artifactId>
  <description>The sandbox, the demo and the end-to-end tests</description>

  <properties>
    <artemis.version>2.57.0</artemis.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.continuo</groupId>
      <artifactId>continuo-worker</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.artemis</groupId>
      <artifactId>artemis-server</artifactId>
      <version>${artemis.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.artemis</groupId>
      <artifactId>artemis-amqp-protocol</artifactId>
      <version>${artemis.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-k3s</artifactId>
      <version>2.0.5</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <skip>${e2e.skip}</skip>
          <!-- The tests mostly wait. Each fork has servers of its own. -->
          <forkCount>3</forkCount>
          <excludes>
            <exclude>**/cluster/**</exclude>
          </excludes>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx2g -Duser.timezone=UTC</argLine>
          <systemPropertyVariables>
            <logback.configurationFile>logback-harness.xml</logback.configurationFile>
            <junit.jupiter.execution.timeout.default>10m</junit.jupiter.execution.timeout.default>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- With e2e: the tests on Kubernetes. Their JVM enters the sandbox; Maven stays outside, with its repository. -->
    <profile>
      <id>cluster</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <forkCount>1</forkCount>
              <jvm>${project.basedir}/scripts/in-sandbox/bin/java</jvm>
              <includes>
                <include>**/cluster/**/*IT.java</include>
              </includes>
              <excludes combine.self="override"/>
              <summaryFile>${project.build.directory}/failsafe-reports/cluster-summary.xml</summaryFile>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
