package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sql.Offsets;
import dev.continuo.worker.sql.OwnTables;
import java.sql.Connection;
import java.sql.SQLException;

/** The sink's own tables, in the schema {@code _continuo}. */
record ContinuoSchema(Ddl ddl) implements OwnTables {
    static final String NAME = "_continuo";

    private static final String OFFSETS = """
            CREATE TABLE _continuo.sink_offsets (
              sink text, topic text, partition integer,
              version integer NOT NULL,
              topic_id text NOT NULL,
              next_offset bigint NOT NULL DEFAULT 0,
              events bigint NOT NULL DEFAULT 0,
              caught_up_at timestamptz NOT NULL DEFAULT now(),
              delete_retention_ms bigint,
              tombstones_expired boolean NOT NULL DEFAULT false,
              holder text,
              target text NOT NULL,
              target_oid oid NOT NULL,
              own_oid oid NOT NULL,
              PRIMARY KEY (sink, topic, partition)
            ) WITH (fillfactor = 50)""";

    private static final String SHAPES = """
            CREATE TABLE _continuo.sink_shapes (
              sink text, topic text,
              version integer NOT NULL,
              fitting json NOT NULL,
              PRIMARY KEY (sink, topic))""";

    private static final String LETTERS = """
            CREATE TABLE _continuo.sink_dead_letters (
              sink text, topic text, partition integer, record_offset bigint,
              letter_offset bigint NOT NULL,
              tried text NOT NULL,
              PRIMARY KEY (sink, topic, partition, record_offset))""";

    private static final String VERIFICATIONS = """
            CREATE TABLE _continuo.sink_verifications (
              sink text, name text,
              version integer NOT NULL,
              outcome json NOT NULL,
              PRIMARY KEY (sink, name))""";

    @Override
    public Connection connection() {
        return ddl.connection();
    }

    @Override
    public String name(Kind kind) {
        return table(kind).toString();
    }

    @Override
    public void provide(Kind kind) throws SQLException {
        ddl.provide(
                table(kind),
                switch (kind) {
                    case Offsets -> OFFSETS;
                    case Shapes -> SHAPES;
                    case Letters -> LETTERS;
                    case Verifications -> VERIFICATIONS;
                });
    }

    @Override
    public boolean isUsable(Kind kind) throws SQLException {
        return new Catalog(connection())
                .table(table(kind))
                .filter(TargetTable::writable)
                .isPresent();
    }

    @Override
    public String jsonParameter() {
        return "?::json";
    }

    @Override
    public String literal(String text) {
        return Sql.literal(text);
    }

    private static TableName table(Kind kind) {
        return new TableName(NAME, kind.table());
    }
}
