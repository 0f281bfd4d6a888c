<configuration>
  <variable name="origin" value="%property{resource.namespace}/%property{resource.name} [%thread]"/>
  <include resource="dev/continuo/log-${CONTINUO_LOG_FORMAT:-text}.xml"/>
  <!-- The level is not for libraries, whose details can quote rows and credentials. -->
  <logger name="dev.continuo" level="${CONTINUO_LOG_LEVEL:-info}"/>
  <!-- Logs an error each time that a sink's batch is full. Real failures are thrown as well. -->
  <logger name="org.apache.kafka.clients.consumer.internals.CompletedFetch" level="OFF"/>
  <!-- Warns of each name that schema.name.adjustment.mode was asked to adjust. -->
  <logger name="io.debezium.schema.SchemaNameAdjuster" level="ERROR"/>
  <!-- Logs each error of the server, whose words can quote a hidden value. They are thrown as well. -->
  <logger name="org.mariadb.jdbc" level="OFF"/>
  <!-- The same holds for an AMQP broker's. -->
  <logger name="org.apache.qpid" level="OFF"/>
  <root level="WARN"/>
</configuration>
