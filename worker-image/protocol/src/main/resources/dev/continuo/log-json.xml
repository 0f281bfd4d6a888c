<included>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder class="net.logstash.logback.encoder.LogstashEncoder">
      <timeZone>UTC</timeZone>
      <findAndRegisterJacksonModules>false</findAndRegisterJacksonModules>
      <!-- Only these, since libraries put what they like in the MDC. A worker has them as properties of the context. -->
      <includeMdcKeyName>resource.kind</includeMdcKeyName>
      <includeMdcKeyName>resource.namespace</includeMdcKeyName>
      <includeMdcKeyName>resource.name</includeMdcKeyName>
      <fieldNames>
        <version>[ignore]</version>
        <levelValue>[ignore]</levelValue>
      </fieldNames>
    </encoder>
  </appender>
  <root>
    <appender-ref ref="console"/>
  </root>
</included>
