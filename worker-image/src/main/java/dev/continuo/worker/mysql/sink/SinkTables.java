package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.sql.Offsets;
import dev.continuo.worker.sql.OwnTables;
import java.sql.Connection;
import java.sql.SQLException;

/** The sink's own tables. They are in the spec's database, since a user often has no other. */
record SinkTables(Link link) implements OwnTables {
    static final String PREFIX = "_continuo_";

    private static final String SINK = "sink varchar(320) NOT NULL, ";
    private static final String TOPIC = SINK + "topic varchar(255) NOT NULL, ";

    @Override
    public Connection connection() {
        return link.connection();
    }

    @Override
    public String name(Kind kind) {
        return Names.quote(table(kind));
    }

    @Override
    public void provide(Kind kind) throws SQLException {
        if (isUsable(kind)) {
            return;
        }
        String columns = switch (kind) {
            case Offsets -> TOPIC + """
                    `partition` int NOT NULL, version int NOT NULL, topic_id varchar(64) NOT NULL,
                    next_offset bigint NOT NULL DEFAULT 0, events bigint NOT NULL DEFAULT 0,
                    caught_up_at datetime(6) NOT NULL, delete_retention_ms bigint,
                    tombstones_expired boolean NOT NULL DEFAULT false, holder varchar(36),
                    target varchar(300) NOT NULL, target_stamp varchar(64) NOT NULL,
                    PRIMARY KEY (sink, topic, `partition`)""";
            case Shapes -> TOPIC + "version int NOT NULL, fitting longtext NOT NULL, PRIMARY KEY (sink, topic)";
            case Letters -> TOPIC + """
                    `partition` int NOT NULL, record_offset bigint NOT NULL, letter_offset bigint NOT NULL,
                    tried mediumtext NOT NULL, PRIMARY KEY (sink, topic, `partition`, record_offset)""";
            case Verifications ->
                SINK
                        + "name varchar(320) NOT NULL, version int NOT NULL, outcome longtext NOT NULL, PRIMARY KEY (sink, name)";
        };
        try {
            link.execute("CREATE TABLE " + name(kind) + " (" + columns + ")" + Definitions.tableOptions(link));
        } catch (SQLException e) {
            if (Refusals.isDenied(e)) {
                throw link.lacksPrivilege("create table " + table(kind), link.database());
            }
            throw e;
        }
    }

    @Override
    public boolean isUsable(Kind kind) throws SQLException {
        return new Catalog(link).stamp(table(kind)).isPresent();
    }

    @Override
    public String jsonParameter() {
        return "?";
    }

    @Override
    public String literal(String text) {
        return SqlText.literal(text);
    }

    private TableName table(Kind kind) {
        return new TableName(link.database(), PREFIX + kind.table());
    }
}
