<included>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX} %-5level ${origin} %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <root>
    <appender-ref ref="console"/>
  </root>
</included>
