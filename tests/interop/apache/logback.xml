<!-- Apache's own settings write some thirty files, and describe themselves on standard output. -->
<configuration>
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>${user.home}/apache.log</file>
    <encoder><pattern>%d{HH:mm:ss.SSS} %p %c - %m%n</pattern></encoder>
  </appender>
  <root level="WARN"><appender-ref ref="file"/></root>
</configuration>
