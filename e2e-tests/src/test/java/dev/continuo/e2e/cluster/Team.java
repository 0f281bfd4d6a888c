package dev.continuo.e2e.cluster;

import static dev.continuo.e2e.sandbox.Kubectl.condition;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.TableComparison;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.sandbox.Kubectl;
import dev.continuo.e2e.sandbox.OperatorPods;
import dev.continuo.e2e.sandbox.Sandbox;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.TableName;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/** A namespace that enforces the restricted Pod Security level, driven by kubectl as its users would. */
final class Team implements AutoCloseable {
    static final String WORKERS = "app.kubernetes.io/managed-by=continuo";

    final String namespace;
    private final Kubectl kubectl;
    private final List<Database> databases = new ArrayList<>();

    Team(String purpose) {
        namespace = purpose + "-" + UUID.randomUUID().toString().substring(0, 6);
        kubectl = new Kubectl(namespace);
        createNamespace();
    }

    void createNamespace() {
        apply("""
                apiVersion: v1
                kind: Namespace
                metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}
                """.formatted(namespace));
    }

    String kubectl(String... arguments) {
        return kubectl.run(arguments);
    }

    void apply(String yaml, String... options) {
        kubectl.apply(yaml, options);
    }

    void patch(String object, String mergePatch) {
        kubectl("patch", object, "--type=merge", "-p", mergePatch);
    }

    /** A missing node if there is no such object. */
    JsonNode get(String... what) {
        return kubectl.get(what);
    }

    /** A new database and its owner, who may replicate. */
    Database database(String name) {
        String unique = (namespace + "_" + name).replace('-', '_');
        Sandbox.database("postgres")
                .execute(
                        "CREATE ROLE " + unique + " LOGIN REPLICATION PASSWORD 'first-password'",
                        "CREATE DATABASE " + unique + " OWNER " + unique);
        databases.add(Sandbox.database(unique));
        return Sandbox.database(unique).as(unique, "first-password");
    }

    /** A database with the table {@code items}, and the Secret {@code <name>-db} for it. */
    Database filledDatabase(String name) {
        Database database = database(name);
        Writer.createTable(database, "items", 200);
        secret(name + "-db", database.user(), database.password());
        return database;
    }

    /** The password ends in a line break, as one from {@code echo} does. */
    void secret(String name, String username, String password) {
        secret(name, Map.of("username", username, "password", password + "\n"));
    }

    void secret(String name, Map<String, String> texts) {
        secret(namespace, name, texts);
    }

    static void secret(String inNamespace, String name, Map<String, String> texts) {
        new Kubectl(inNamespace).secret(name, texts);
    }

    /** All that someone sees who may read everything but Secrets. */
    String visibleWithoutSecrets() {
        return kubectl("get", "configmaps,deployments,pods,events,continuo", "-o", "yaml")
                + kubectl("logs", "-l", WORKERS, "--ignore-errors", "--tail=-1")
                + OperatorPods.logs();
    }

    String secretValue(String name, String key) {
        return new String(
                Base64.getDecoder()
                        .decode(get("secret/" + name).path("data").path(key).asText()),
                UTF_8);
    }

    /** A CdcSource for {@code items}. Each of {@code more} is a line of its spec. */
    static String source(String name, Database database, String... more) {
        return """
                apiVersion: continuo.dev/v1alpha1
                kind: CdcSource
                metadata:
                  name: %1$s
                  labels: {app.kubernetes.io/instance: tracked-by-gitops}
                  annotations: {argocd.argoproj.io/tracking-id: tracked-by-gitops}
                spec:
                  postgres: {hosts: ["%2$s"], database: %3$s, credentialsSecret: %1$s-db}
                  tables: [{name: items}]
                  %4$s
                """.formatted(name, database.address(), database.name(), String.join("\n  ", more));
    }

    static String sink(String name, String source, Database database) {
        return """
                apiVersion: continuo.dev/v1alpha1
                kind: CdcSink
                metadata: {name: %1$s}
                spec:
                  source: %2$s
                  postgres: {hosts: ["%3$s"], database: %4$s, credentialsSecret: %1$s-db}
                """.formatted(name, source, database.address(), database.name());
    }

    static String resource(String kind, String name, String spec) {
        return "---\n{apiVersion: continuo.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}"
                .formatted(kind, name, spec);
    }

    /** Applies a CdcSink with its Secret, and returns its new database. */
    Database startSink(String name, String source) {
        Database destination = database(name);
        secret(name + "-db", destination.user(), destination.password());
        apply(sink(name, source, destination));
        return destination;
    }

    /** It watches an object that exists, since starting kubectl again and again takes CPU from the pods. */
    JsonNode await(String object, String what, Predicate<JsonNode> holds) {
        long seconds = Wait.DEADLINE.toSeconds();
        // As a list: watching one object by name, kubectl can miss a change between its get and its watch.
        String[] kindAndName = object.split("/", 2);
        return Unchecked.get(() -> {
            Process watch = new ProcessBuilder(kubectl.command(
                            "get",
                            kindAndName[0],
                            "--field-selector=metadata.name=" + kindAndName[1],
                            "--watch",
                            "--output=json",
                            "--request-timeout=" + seconds + "s"))
                    .start();
            try (MappingIterator<JsonNode> versions =
                    Json.MAPPER.readerFor(JsonNode.class).readValues(watch.getInputStream())) {
                while (versions.hasNextValue()) {
                    JsonNode version = versions.nextValue();
                    if (holds.test(version)) {
                        return version;
                    }
                }
                throw new AssertionError("Waited up to " + seconds + " s for " + object + " " + what + ".\n"
                        + new String(watch.getErrorStream().readAllBytes(), UTF_8) + describe());
            } finally {
                watch.destroy();
            }
        });
    }

    /** Waits until the Ready condition has this reason for the current spec, and returns the resource. */
    JsonNode awaitState(String object, String reason) {
        return await(
                object,
                "to be " + reason,
                resource -> resource.at("/status/observedGeneration").equals(resource.at("/metadata/generation"))
                        && condition(resource, "Ready").path("reason").asText().equals(reason));
    }

    String awaitMessage(String object, String reason) {
        return condition(awaitState(object, reason), "Ready").path("message").asText();
    }

    void awaitGone(String object) {
        Wait.until(object + " to be gone", Wait.DEADLINE, () -> get(object).isMissingNode(), this::describe);
    }

    void awaitInSync(Database source, Database destination) {
        new TableComparison(source, destination, TableName.parse("items")).awaitEqual(Wait.DEADLINE, this::describe);
    }

    static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asText).toList();
    }

    /** It changes when a pod is replaced or restarted. */
    String podsAndRestarts() {
        return kubectl("get", "pods", "-o", "jsonpath={.items[*].metadata.name} {..restartCount}");
    }

    /** Waits until what the writer has committed by now, and a little more, is in the destination. */
    static void awaitArrival(Writer writer, Database source, Database destination) {
        writer.awaitCommits(10);
        destination.await("SELECT max(version) >= ? FROM items", source.number("SELECT max(version) FROM items"));
    }

    /** @param selector as {@code continuo.dev/source=shop} */
    List<String> pods(String selector) {
        return kubectl("get", "pods", "-l", selector, "-o", "name").lines().toList();
    }

    /** Each event as {@code Type Reason: message}. */
    static List<String> events(String inNamespace, String subject) {
        return Command.run(
                        "kubectl",
                        "get",
                        "events",
                        "-n",
                        inNamespace,
                        "--field-selector=involvedObject.name=" + subject,
                        "-o",
                        "jsonpath={range .items[*]}{.type} {.reason}: {.message}{\"\\n\"}{end}")
                .lines()
                .toList();
    }

    static List<String> slots(Database database) {
        return database.strings("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
    }

    String describe() {
        return kubectl("get", "continuo,pods", "-o", "wide")
                + kubectl("logs", "-l", WORKERS, "--prefix", "--ignore-errors", "--tail=30");
    }

    @Override
    public void close() {
        kubectl("delete", "namespace", namespace, "--wait=false", "--ignore-not-found");
        Wait.until(
                "the workers of " + namespace + " to end", () -> pods(WORKERS).isEmpty());
        for (Database database : databases) {
            database.await(
                    "SELECT count(*) = 0 FROM pg_replication_slots WHERE active AND database = current_database()");
            Sandbox.database("postgres")
                    .execute("DROP DATABASE " + database.name() + " WITH (FORCE)", "DROP ROLE " + database.name());
        }
    }
}
