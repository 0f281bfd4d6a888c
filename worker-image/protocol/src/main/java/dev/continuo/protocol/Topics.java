package dev.continuo.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;

/** The names and settings of a source's topics. */
public final class Topics {
    public static final Duration DEFAULT_HISTORY = Duration.ofDays(7);

    /** Room for a 16 MiB row as base64, both before and after an update. */
    public static final int DEFAULT_MAX_EVENT_BYTES = 48 << 20;

    private static final int MAX_NAME_LENGTH = 249;
    private static final int BATCH_OVERHEAD_BYTES = 1 << 20;

    private Topics() {}

    /** {@code <prefix>.<schema>.<table>}. Bytes that a topic name cannot hold become {@code -xx}, so no two meet. */
    public static String forTable(String prefix, TableName table) {
        String name = prefix + "." + escape(table.schema()) + "." + escape(table.table());
        return name.length() <= MAX_NAME_LENGTH
                ? name
                : name.substring(0, MAX_NAME_LENGTH - Digest.LENGTH - 2) + "--" + Digest.of(name);
    }

    public static String forSchemas(String prefix) {
        return prefix + ".continuo-schemas";
    }

    public static String forHistory(String prefix) {
        return prefix + ".continuo-history";
    }

    /** For the schema history, which has one partition. Debezium replays all of it, so nothing may expire or be compacted. */
    public static Map<String, String> historySettings() {
        return Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                TopicConfig.CLEANUP_POLICY_DELETE,
                TopicConfig.RETENTION_MS_CONFIG,
                "-1",
                TopicConfig.RETENTION_BYTES_CONFIG,
                "-1");
    }

    /** Every change and delete for {@code history}, and each row's latest value for ever. */
    public static Map<String, String> tableSettings(Duration history, int maxEventBytes) {
        String historyMs = Long.toString(history.toMillis());
        return Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                TopicConfig.CLEANUP_POLICY_COMPACT,
                TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG,
                historyMs,
                TopicConfig.DELETE_RETENTION_MS_CONFIG,
                historyMs,
                TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                Integer.toString(maxBatchBytes(maxEventBytes)));
    }

    /** The settings of a table's topic. An append-only table has no keys, so its topic is never compacted. */
    public static Map<String, String> tableSettings(TopicPolicy policy, boolean appendOnly, int maxEventBytes) {
        Map<String, String> settings =
                new HashMap<>(tableSettings(Duration.ofMillis(policy.historyMillis()), maxEventBytes));
        boolean compacted = policy.cleanup() == TopicPolicy.Cleanup.Compact && !appendOnly;
        if (!compacted) {
            settings.remove(TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG);
            settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
            settings.put(TopicConfig.RETENTION_MS_CONFIG, Long.toString(policy.historyMillis()));
        }
        Duration step = policy.eraseStep();
        if (step != null) {
            settings.put(TopicConfig.SEGMENT_MS_CONFIG, Long.toString(step.toMillis()));
            if (compacted) {
                settings.put(
                        TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG,
                        Long.toString(policy.historyMillis() + step.toMillis()));
            }
        }
        return Map.copyOf(settings);
    }

    /** For the checkpoint and schema topics, which have one partition. Small segments let compaction keep them short. */
    public static Map<String, String> stateSettings() {
        return Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                TopicConfig.CLEANUP_POLICY_COMPACT,
                TopicConfig.SEGMENT_BYTES_CONFIG,
                Integer.toString(16 << 20));
    }

    /** The size of a record batch that holds one event of the largest size. */
    public static int maxBatchBytes(int maxEventBytes) {
        return maxEventBytes + maxEventBytes / 64 + BATCH_OVERHEAD_BYTES;
    }

    static String escape(String identifier) {
        StringBuilder escaped = new StringBuilder();
        for (byte b : identifier.getBytes(UTF_8)) {
            if (b == '_' || (b > 0 && Character.isLetterOrDigit(b))) {
                escaped.append((char) b);
            } else {
                escaped.append('-').append(HexFormat.of().toHexDigits(b));
            }
        }
        return escaped.toString();
    }
}
