package dev.continuo.worker.runtime;

import ch.qos.logback.classic.LoggerContext;
import dev.continuo.protocol.WorkerConfig;
import org.slf4j.LoggerFactory;

/** Names the worker's resource in every log line, under the keys that the operator's lines have. */
public final class Logs {
    private Logs() {}

    /** Not in the MDC, which the threads of libraries would lack. */
    public static void nameResource(WorkerConfig config) {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.putProperty("resource.kind", config.source() == null ? "CdcSink" : "CdcSource");
        context.putProperty("resource.namespace", config.id().namespace());
        context.putProperty("resource.name", config.id().name());
    }
}
