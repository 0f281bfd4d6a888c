package dev.continuo.e2e.destination;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.SinkConfig;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

class PostgresSinkContractIT extends SinkContract {
    @Override
    protected Subject start(Pipeline pipeline) {
        PostgresServer server = PostgresServer.start(PostgresServer.DEFAULT_VERSION);
        return new Postgres(pipeline, server, server.createDatabase("warehouse"));
    }

    private record Postgres(Pipeline pipeline, PostgresServer server, Database database) implements Subject {
        @Override
        public int port() {
            return server.port();
        }

        @Override
        public SinkConfig config(String address) {
            return pipeline.destinationConnection(new PostgresConnection(
                            List.of(address),
                            database.name(),
                            database.connection().credentials()))
                    .sinkConfig();
        }

        @Override
        public Map<Long, Long> items() {
            return pairs("items", "id, version").stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        }

        @Override
        public List<Long> log() {
            return pairs("log", "n, 0").stream().map(Map.Entry::getKey).toList();
        }

        private List<Map.Entry<Long, Long>> pairs(String table, String columns) {
            return database.number("SELECT count(to_regclass(?))", table) == 0
                    ? List.of()
                    : database.rows(
                            "SELECT " + columns + " FROM " + table, row -> Map.entry(row.getLong(1), row.getLong(2)));
        }

        @Override
        public boolean canRepeat() {
            return false;
        }

        @Override
        public void crash() {
            server.crash();
        }

        @Override
        public void restart() {
            server.start();
        }

        @Override
        public void refuseBadRow() {
            database.execute("ALTER TABLE items ADD CONSTRAINT brief CHECK (length(note) <= 100)");
        }

        @Override
        public void acceptBadRow() {
            database.execute("ALTER TABLE items DROP CONSTRAINT brief");
        }

        @Override
        public void close() {
            server.close();
        }
    }
}
