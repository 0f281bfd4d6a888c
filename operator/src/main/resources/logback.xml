<configuration>
  <variable name="origin" value="%X{resource.namespace:--}/%X{resource.name:--}"/>
  <include resource="dev/continuo/log-${CONTINUO_LOG_FORMAT:-text}.xml"/>
  <!-- The level is not for libraries, whose details can quote rows and credentials. -->
  <logger name="dev.continuo" level="${CONTINUO_LOG_LEVEL:-info}"/>
  <!-- It warns several times a second while a broker is down, which the resources' status already says. -->
  <logger name="org.apache.kafka" level="ERROR"/>
  <logger name="io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils" level="ERROR"/>
  <root level="WARN"/>
</configuration>
