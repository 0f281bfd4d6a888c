package dev.continuo.worker.postgres.copy;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.worker.copy.Original;
import dev.continuo.worker.postgres.Connector;
import dev.continuo.worker.postgres.PostgresProblems;
import dev.continuo.worker.postgres.Primaries;
import dev.continuo.worker.postgres.source.Connections;
import dev.continuo.worker.postgres.source.Shape;
import dev.continuo.worker.postgres.source.Types;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.source.Publisher;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies PostgreSQL from one exported snapshot. It makes nothing in the database. */
public final class PostgresOriginal implements Original {
    public record Driver(ResourceId id, SourceConfig source) implements Original.Driver {
        @Override
        public Original choose(Attempt attempt, Publisher publisher) throws SQLException {
            Connector connector = Primaries.find(source.postgres().connection(), "continuo copy " + id);
            return new PostgresOriginal(source, new Connections(connector, attempt), publisher);
        }

        @Override
        public @Nullable Problem explain(Throwable failure) {
            return PostgresProblems.ofSource(failure);
        }
    }

    private final SourceConfig source;
    private final Connections connections;
    private final Publisher publisher;
    private final Choice choice;

    private PostgresOriginal(SourceConfig source, Connections connections, Publisher publisher) throws SQLException {
        this.source = source;
        this.connections = connections;
        this.publisher = publisher;
        try (Connection connection = connections.open()) {
            choice = Choice.observe(
                    connection, source, connections.connector().credentials().username());
        }
    }

    @Override
    public List<SourceConfig.Table> tables() {
        return choice.entries();
    }

    @Override
    public List<String> warnings() {
        return choice.warnings();
    }

    @Override
    public List<Part> open() throws SQLException {
        Moment moment = new Moment(connections, choice);
        Scanner scanner = new Scanner(source, moment, connections.attempt(), publisher);
        Types types = moment.types();
        List<Part> parts = new ArrayList<>();
        for (Origin origin : moment.origins()) {
            Shape shape = Shape.of(source, origin.table(), origin.columns(), types);
            shape.indexes(origin.indexes());
            parts.add(new Part(
                    shape.writer(),
                    moment.stamp(),
                    origin.rows(),
                    (meter, delivery) -> scanner.scan(origin, shape, meter, delivery)));
        }
        return parts;
    }
}
