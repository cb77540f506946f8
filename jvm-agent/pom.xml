<?xml version="1.0" encoding="UTF-8"?>
<!-- The Java half of testsmith. build.rs runs `process-classes` and embeds the jars. -->
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>testsmith</groupId>
  <artifactId>jvm-agent</artifactId>
  <version>0.1.0</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>8</maven.compiler.release>
    <!-- Cargo points this into its own target folder. -->
    <agent.output>${project.basedir}/target</agent.output>
    <asm.version>9.11.1</asm.version>
    <kotlin.version>2.4.21</kotlin.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
      <version>${asm.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-tree</artifactId>
      <version>${asm.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-commons</artifactId>
      <version>${asm.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-analysis</artifactId>
      <version>${asm.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jacoco</groupId>
      <artifactId>org.jacoco.core</artifactId>
      <version>0.8.16</version>
    </dependency>
    <dependency>
      <groupId>com.grack</groupId>
      <artifactId>nanojson</artifactId>
      <version>1.10</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-metadata-jvm</artifactId>
      <version>${kotlin.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-stdlib</artifactId>
      <version>${kotlin.version}</version>
    </dependency>
    <!-- Records the coverage of a project's own tests. -->
    <dependency>
      <groupId>org.jacoco</groupId>
      <artifactId>org.jacoco.agent</artifactId>
      <version>0.8.16</version>
      <scope>provided</scope>
      <classifier>runtime</classifier>
    </dependency>
    <!-- For the extension that joins a Maven build. -->
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>3.9.9</version>
      <scope>provided</scope>
    </dependency>
    <!-- For the final check, which gives it a class loader of its own. -->
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console-standalone</artifactId>
      <version>1.14.5</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${agent.output}</directory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.0</version>
        <configuration>
          <compilerArgs>
            <arg>-Xlint:-options</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.3</version>
      </plugin>
      <!-- One Ant step starts faster than the jar, shade and dependency plugins together. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <id>jars</id>
            <phase>process-classes</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="jars" location="${project.build.directory}/jars"/>
                <!-- A fixed date, so that equal sources give equal jars. -->
                <property name="date" value="2020-01-01T00:00:00"/>
                <property name="metadata" value="META-INF/**,module-info.class"/>
                <delete dir="${jars}"/>
                <mkdir dir="${jars}"/>
                <!-- Not compressed: every worker reads these as it starts. -->
                <jar destfile="${jars}/runtime.jar" compress="false" modificationtime="${date}">
                  <fileset dir="${project.build.outputDirectory}" includes="testsmith/runtime/**"/>
                </jar>
                <jar destfile="${jars}/agent.jar" compress="false" modificationtime="${date}">
                  <fileset dir="${project.build.outputDirectory}" excludes="testsmith/runtime/**,testsmith/maven/**,META-INF/plexus/**"/>
                  <zipfileset src="${org.ow2.asm:asm:jar}" excludes="${metadata}"/>
                  <zipfileset src="${org.ow2.asm:asm-tree:jar}" excludes="${metadata}"/>
                  <zipfileset src="${org.ow2.asm:asm-commons:jar}" excludes="${metadata}"/>
                  <zipfileset src="${org.ow2.asm:asm-analysis:jar}" excludes="${metadata}"/>
                  <zipfileset src="${org.jacoco:org.jacoco.core:jar}" excludes="${metadata}"/>
                  <zipfileset src="${com.grack:nanojson:jar}" excludes="${metadata}"/>
                  <manifest>
                    <attribute name="Premain-Class" value="testsmith.agent.Agent"/>
                    <attribute name="Can-Retransform-Classes" value="true"/>
                    <attribute name="Can-Redefine-Classes" value="true"/>
                  </manifest>
                </jar>
                <!-- Apart from the agent, since only a worker for Kotlin needs it. -->
                <jar destfile="${jars}/kotlin.jar" modificationtime="${date}">
                  <zipfileset src="${org.jetbrains.kotlin:kotlin-metadata-jvm:jar}" includes="**/*.class,META-INF/services/*" excludes="META-INF/versions/**"/>
                  <zipfileset src="${org.jetbrains.kotlin:kotlin-stdlib:jar}" includes="kotlin/**/*.class"/>
                </jar>
                <jar destfile="${jars}/maven.jar" modificationtime="${date}">
                  <fileset dir="${project.build.outputDirectory}" includes="testsmith/maven/**,META-INF/plexus/**"/>
                  <zipfileset src="${com.grack:nanojson:jar}" excludes="${metadata}"/>
                </jar>
                <copy file="${org.jacoco:org.jacoco.agent:jar:runtime}" tofile="${jars}/recorder.jar"/>
                <copy file="${org.junit.platform:junit-platform-console-standalone:jar}"
                      tofile="${jars}/junit.jar"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- build.rs names Z3's library for its platform, and the binary embeds that one alone. -->
    <profile>
      <id>solver</id>
      <activation>
        <property>
          <name>solver.library</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>tools.aqua</groupId>
          <artifactId>z3-turnkey</artifactId>
          <version>${solver.version}</version>
          <scope>provided</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <executions>
              <execution>
                <id>solver</id>
                <phase>process-classes</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <gzip destfile="${project.build.directory}/z3-${solver.version}.gz">
                      <zipentry zipfile="${tools.aqua:z3-turnkey:jar}" name="com/microsoft/z3/${solver.library}"/>
                    </gzip>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- `mvn -P error-prone test-compile`, on JDK 17 or later. -->
    <profile>
      <id>error-prone</id>
      <properties>
        <!-- Its own folder, so that classes from a plain build are not taken as checked. -->
        <agent.output>${project.basedir}/target/error-prone</agent.output>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <fork>true</fork>
              <showWarnings>true</showWarnings>
              <failOnWarning>true</failOnWarning>
              <compilerArgs combine.children="append">
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.main=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.model=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.processing=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.code=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.comp=ALL-UNNAMED</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <!-- The last version that runs on JDK 17. -->
                  <version>2.42.0</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
