package dev.continuo.e2e.destination;

import dev.continuo.e2e.mysql.MySqlServer;
import dev.continuo.e2e.mysql.SinkDatabase;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.SinkConfig;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

class MySqlSinkContractIT extends SinkContract {
    @Override
    protected Subject start(Pipeline pipeline) {
        MySqlServer server = MySqlServer.start(Flavor.MySql);
        return new MySql(pipeline, server, SinkDatabase.create(server, "warehouse"));
    }

    private record MySql(Pipeline pipeline, MySqlServer server, SinkDatabase database) implements Subject {
        @Override
        public int port() {
            return URI.create("//" + server.address()).getPort();
        }

        @Override
        public SinkConfig config(String address) {
            return database.receiving(
                    pipeline.sinkConfig(),
                    database.destination(List.of(address), new PostgresConnection.Tls("disable", null, null)));
        }

        @Override
        public Map<Long, Long> items() {
            return database
                    .rowsIfThere("SELECT id, version FROM items", row -> Map.entry(row.getLong(1), row.getLong(2)))
                    .stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        }

        @Override
        public List<Long> log() {
            return database.rowsIfThere("SELECT n FROM log", row -> row.getLong(1));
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
            server.startAgain();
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
