package dev.continuo.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.amqp.Artemis;
import dev.continuo.e2e.amqp.Inbox;
import dev.continuo.e2e.mysql.MySqlSchema;
import dev.continuo.e2e.mysql.MySqlServer;
import dev.continuo.e2e.mysql.SinkDatabase;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.redis.RedisServer;
import dev.continuo.protocol.MySqlSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** PostgreSQL to MySQL, Redis and AMQP in real pods. The process tests cover each destination's own cases. */
class DestinationsIT {
    private static final String ROWS = "SELECT concat(id, ' ', version) FROM items";
    private static final String HASHES = """
            local all = {}
            for _, key in ipairs(redis.call('KEYS', 'item:*')) do
              all[#all + 1] = table.concat(redis.call('HMGET', key, 'id', 'version'), ' ')
            end
            return all
            """;

    @Test
    void eachFollowsThroughAKillAndThoseWithRowsAreMended() {
        try (MySqlServer mysql = MySqlServer.start(MySqlSource.Flavor.MySql);
                RedisServer redis = RedisServer.start();
                Artemis broker = new Artemis();
                Inbox inbox = new Inbox(broker, "public.items");
                Team team = new Team("destinations")) {
            Database shop = team.filledDatabase("shop");
            SinkDatabase reports = SinkDatabase.create(mysql, "reports");
            team.secret("reports-db", "reports", MySqlSchema.PASSWORD);
            team.secret("broker", Artemis.USER, Artemis.PASSWORD);
            team.apply(Team.source("shop", shop)
                    + sink("reports", "mysql", mysql.address(), "database: reports, credentialsSecret: reports-db")
                    + sink("cache", "redis", redis.address(), "key: 'item:${id}'")
                    + sink("events", "amqp", broker.address(), "credentialsSecret: broker"));
            Map<String, Supplier<List<?>>> copies = Map.of(
                    "reports", () -> reports.lines(ROWS),
                    "cache", () -> redis.list("EVAL", HASHES, 0),
                    "events", () -> rowsAfter(inbox));
            Runnable awaitAll = () -> copies.forEach((name, copy) -> {
                Set<String> rows = Set.copyOf(shop.strings(ROWS));
                Wait.until(
                        name + " to hold the source's rows",
                        Wait.DEADLINE,
                        () -> Set.copyOf(copy.get()).equals(rows),
                        team::describe);
                team.awaitState("cdcsink/" + name, "Streaming");
            });
            awaitAll.run();

            List<String> killed = team.pods("continuo.dev/sink");
            assertThat(killed).hasSize(3);
            try (Writer writer = Writer.start(shop, "items", 8)) {
                writer.awaitCommits(20);
                team.kubectl("delete", "pods", "-l", "continuo.dev/sink", "--grace-period=0", "--force");
                writer.awaitCommits(20);
            }
            awaitAll.run();
            assertThat(team.pods("continuo.dev/sink")).doesNotContainAnyElementsOf(killed);

            long id = shop.number("SELECT min(id) FROM items");
            reports.execute("DELETE FROM items WHERE id = " + id);
            redis.call("DEL", "item:" + id);
            for (String sink : List.of("reports", "cache")) {
                team.apply(Team.resource("CdcVerification", sink, "mend: true, sink: " + sink));
                assertThat(team.awaitState("cdcverification/" + sink, "Mended")
                                .at("/status/sink/mended")
                                .asLong())
                        .isEqualTo(1);
            }
            awaitAll.run();
        }
    }

    private static String sink(String name, String kind, String address, String fields) {
        return Team.resource("CdcSink", name, "source: shop, %s: {hosts: ['%s'], %s}".formatted(kind, address, fields))
                + "\n";
    }

    private static List<String> rowsAfter(Inbox inbox) {
        Map<Long, String> rows = new TreeMap<>();
        for (Inbox.Received message : inbox.firstArrivals()) {
            var after = message.body().path("after");
            if (after.isObject()) {
                rows.put(after.path("id").asLong(), after.path("id") + " " + after.path("version"));
            } else {
                rows.remove(message.body().at("/before/id").asLong());
            }
        }
        return List.copyOf(rows.values());
    }
}
