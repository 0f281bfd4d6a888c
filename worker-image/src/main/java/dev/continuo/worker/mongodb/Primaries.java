package dev.continuo.worker.mongodb;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.connection.ServerDescription;
import com.mongodb.connection.ServerMonitoringMode;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.MongoSource;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.DirectTls;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;

/** Finds the primary among the hosts, or where one of them says that it is. */
final class Primaries {
    private static final int DEFAULT_PORT = 27_017;
    private static final int WIRE_VERSION_OF_6_0 = 17;

    private Primaries() {}

    static Member find(MongoSource source) throws GeneralSecurityException, IOException, InterruptedException {
        MongoClientSettings settings = settings(source);
        List<Host> hosts = source.endpoint().hosts().stream()
                .map(text -> Host.parse(text, DEFAULT_PORT))
                .toList();
        List<Member> members = new ArrayList<>();
        List<Problem> failures = new ArrayList<>();
        try {
            hosts.forEach(host -> members.add(new Member(source, host, settings)));
            for (int i = 0; i < members.size(); i++) {
                try {
                    ServerDescription server = members.get(i).greeting();
                    requireSupported(server);
                    if (server.isPrimary()) {
                        return members.remove(i);
                    }
                    String primary = server.getPrimary();
                    if (primary != null && i < hosts.size()) {
                        members.add(new Member(source, Host.parse(primary, DEFAULT_PORT), settings));
                    }
                } catch (ProblemException e) {
                    failures.add(e.problem());
                }
            }
            throw new ProblemException(none(failures, members.size()));
        } finally {
            members.forEach(Member::close);
        }
    }

    private static Problem none(List<Problem> failures, int asked) {
        String why = failures.stream().map(Problem::message).distinct().collect(Collectors.joining(" "));
        return failures.stream()
                .filter(problem -> problem.kind() == Problem.Kind.Blocked)
                .findFirst()
                .orElse(
                        failures.size() == asked
                                ? Problem.transientFault(MongoProblems.UNREACHABLE, why)
                                : Problem.transientFault(
                                        "NoPrimary", ("No member is the primary now. " + why).strip()));
    }

    private static void requireSupported(ServerDescription server) {
        String name = "MongoDB at " + server.getAddress();
        if (server.isShardRouter()) {
            throw sharded(name);
        }
        if (server.isStandAlone()) {
            throw new ProblemException(Problem.blocked(
                    "NotReplicaSet",
                    name + " has no oplog. Start it with --replSet, and run rs.initiate(). One member is enough."));
        }
        if (server.getMaxWireVersion() < WIRE_VERSION_OF_6_0) {
            throw new ProblemException(Problem.blocked("VersionUnsupported", name + " is older than 6.0. Upgrade it."));
        }
    }

    static ProblemException sharded(String server) {
        return new ProblemException(Problem.blocked(
                "ShardedCluster", server + " is part of a sharded cluster. Only a plain replica set can be read."));
    }

    private static MongoClientSettings settings(MongoSource source) throws GeneralSecurityException, IOException {
        MongoClientSettings.Builder settings = MongoClientSettings.builder()
                .applicationName("continuo")
                .retryReads(false)
                .applyToServerSettings(server -> server.serverMonitoringMode(ServerMonitoringMode.POLL))
                .applyToClusterSettings(
                        cluster -> cluster.serverSelectionTimeout(Member.CONNECT_DEADLINE.toMillis(), MILLISECONDS))
                .applyToSocketSettings(socket -> socket.connectTimeout(Member.CONNECT_DEADLINE.toMillis(), MILLISECONDS)
                        .readTimeout(Member.BATCH_DEADLINE.toMillis(), MILLISECONDS));
        Credentials credentials = source.endpoint().credentials();
        if (credentials != null) {
            settings.credential(
                    credentials.passwordFile() == null
                            ? MongoCredential.createMongoX509Credential(credentials.username())
                            : MongoCredential.createCredential(
                                    credentials.username(),
                                    source.authSource(),
                                    credentials.password().toCharArray()));
        }
        DirectTls tls = new DirectTls(source.endpoint().tls());
        if (tls.enabled()) {
            SSLContext context = tls.context();
            settings.applyToSslSettings(
                    ssl -> ssl.enabled(true).context(context).invalidHostNameAllowed(!tls.checksHostName()));
        }
        return settings.build();
    }
}
