package dev.continuo.e2e.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.Main;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The worker as a plain process, on its own classpath and with the Java version and flags of its image. One without flags of its own leaves
 * its JVM to the next when it is closed.
 */
public final class WorkerProcess implements AutoCloseable {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private static final Duration REPLY_DEADLINE = Duration.ofSeconds(10);
    private static final Duration FREEING_DEADLINE = Duration.ofSeconds(5);
    private static final Deque<ChildProcess> IDLE = new ConcurrentLinkedDeque<>();

    private final Path file;
    private WorkerConfig config;
    private final List<String> jvmFlags;
    private final ChildProcess process;
    private final ClassArchive archive;
    private @Nullable WorkerStatus lastStatus;
    private final boolean hosted;
    private boolean hasStreamed;
    private boolean frozen;
    private @Nullable String finalLog;

    private WorkerProcess(WorkerConfig config, List<String> jvmFlags, boolean disposable, List<Path> overlay) {
        this.config = config;
        this.jvmFlags = jvmFlags;
        Path folder = Scratch.folder("worker");
        file = Scratch.write(folder.resolve("config.json"), Json.text(config));
        String classpath = overlay.stream().map(classes -> classes + ":").collect(Collectors.joining())
                + Tools.classpath("worker-image") + ":" + Tools.jar("e2e-tests");
        archive = new ClassArchive(config, folder, classpath, !disposable);
        hosted = !disposable && jvmFlags.equals(Tools.QUICK_JVM) && !archive.isWanted();
        ChildProcess idle = hosted ? IDLE.poll() : null;
        List<String> command = new ArrayList<>(ImageJvm.command(List.of()));
        command.add("-Djava.io.tmpdir=" + folder);
        command.addAll(disposable ? List.of() : archive.flags());
        command.addAll(jvmFlags);
        command.addAll(List.of("-cp", classpath));
        command.addAll(hosted ? List.of(WorkerHost.class.getName()) : List.of(Main.class.getName(), file.toString()));
        process = idle != null
                ? idle
                : ChildProcess.start(command, Scratch.log(config.id().name()));
        if (hosted) {
            process.skipLog();
            process.tell(file.toString());
        }
    }

    /** Starts the worker with {@link Tools#QUICK_JVM} and any further flags. It does not wait. */
    public static WorkerProcess start(WorkerConfig config, String... jvmFlags) {
        return start(
                config,
                Stream.concat(Tools.QUICK_JVM.stream(), Stream.of(jvmFlags)).toList());
    }

    /** Starts the worker with only these flags beside the image's. */
    public static WorkerProcess start(WorkerConfig config, List<String> jvmFlags) {
        return new WorkerProcess(config, jvmFlags, false, List.of());
    }

    /**
     * Starts a worker that is meant to be killed or measured, so it gets a new JVM with the image's flags alone.
     *
     * @param overlay folders of classes that stand in for the product's
     */
    public static WorkerProcess startDisposable(WorkerConfig config, List<Path> overlay) {
        return new WorkerProcess(config, List.of(), true, overlay);
    }

    /** Another worker like this one, on a status port of its own. */
    public WorkerProcess startAnother() {
        return start(
                new WorkerConfig(
                        config.version(),
                        config.id(),
                        config.intent(),
                        config.statusHost(),
                        Network.freePort(),
                        config.kafka(),
                        config.source(),
                        config.sink(),
                        config.requests()),
                jvmFlags);
    }

    public WorkerStatus status() {
        return Unchecked.get(this::fetchStatus);
    }

    /** The body of a page such as {@code /metrics}. */
    public String get(String path) {
        return new String(Unchecked.get(() -> fetch(path)), UTF_8);
    }

    public WorkerStatus awaitState(WorkerStatus.State state) {
        return await("state " + state, status -> status.state() == state);
    }

    public Problem awaitProblem(String reason) {
        return Objects.requireNonNull(await(
                        "problem " + reason,
                        status -> status.problem() != null
                                && status.problem().reason().equals(reason))
                .problem());
    }

    public WorkerStatus await(String what, Predicate<WorkerStatus> condition) {
        return await(what, Wait.DEADLINE, condition);
    }

    public WorkerStatus await(String what, Duration deadline, Predicate<WorkerStatus> condition) {
        process.await(
                what + " of " + config.id(),
                deadline,
                () -> {
                    try {
                        return condition.test(fetchStatus());
                    } catch (IOException notListeningYet) {
                        return false;
                    }
                },
                () -> "Last status: " + lastStatus);
        return Objects.requireNonNull(lastStatus);
    }

    /** Replaces the config file's requests in one step, as the kubelet does. */
    public void request(Requests requests) {
        config = config.withRequests(requests);
        Path next = Scratch.write(file.resolveSibling("next.json"), Json.text(config));
        Unchecked.run(() -> Files.move(next, file, StandardCopyOption.ATOMIC_MOVE));
    }

    public Outcome awaitOutcome(String name, Outcome.Phase phase) {
        return awaitOutcome(name, phase.name(), outcome -> outcome.phase() == phase);
    }

    public Outcome awaitOutcome(String name, String what, Predicate<Outcome> condition) {
        Predicate<Outcome> wanted = outcome -> outcome.name().equals(name) && condition.test(outcome);
        return await(
                        name + " to be " + what,
                        status -> status.outcomes().stream().anyMatch(wanted))
                .outcomes()
                .stream()
                .filter(wanted)
                .findFirst()
                .orElseThrow();
    }

    /** SIGTERM, as Kubernetes sends first. */
    public void stop() {
        requireOwnJvm();
        process.end("TERM");
        archive.release(hasStreamed);
    }

    public void kill() {
        requireOwnJvm();
        process.end("KILL");
        archive.release(false);
    }

    public void freeze() {
        frozen = true;
        process.signal("STOP");
    }

    public void thaw() {
        process.signal("CONT");
    }

    public int awaitExit() {
        return process.awaitExit();
    }

    public boolean isAlive() {
        return finalLog == null && process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    /** Holds its config and its temporary files. */
    public Path folder() {
        return Objects.requireNonNull(file.getParent());
    }

    public WorkerConfig config() {
        return config;
    }

    public String log() {
        return finalLog == null ? process.log() : finalLog;
    }

    /** The status and the log's tail, for a failure's message. */
    public String describe() {
        try {
            return config.id() + ": " + status() + "\n" + process.logTail();
        } catch (IllegalStateException e) {
            return config.id() + " gives no status.\n" + process.logTail();
        }
    }

    @Override
    public void close() {
        if (finalLog != null || (hosted && !frozen && isAlive() && freeJvm())) {
            return;
        }
        if (archive.isWanted() && isStreaming()) {
            stop();
        }
        kill();
    }

    /** Answers whether the JVM can serve the next worker. */
    private boolean freeJvm() {
        process.tell("");
        try {
            process.await("the worker's end", FREEING_DEADLINE, () -> log().contains(WorkerHost.FREE), () -> "");
        } catch (AssertionError stillAtWork) {
            return false;
        }
        finalLog = log();
        IDLE.push(process);
        return true;
    }

    private void requireOwnJvm() {
        if (finalLog != null) {
            throw new IllegalStateException("The worker is closed, and its JVM may be another's.");
        }
    }

    private boolean isStreaming() {
        try {
            return isAlive() && status().state() == WorkerStatus.State.Streaming;
        } catch (IllegalStateException noAnswer) {
            return false;
        }
    }

    private WorkerStatus fetchStatus() throws IOException, InterruptedException {
        lastStatus = Json.read(fetch("/status"), WorkerStatus.class);
        hasStreamed |= lastStatus.state() == WorkerStatus.State.Streaming;
        return lastStatus;
    }

    private byte[] fetch(String path) throws IOException, InterruptedException {
        URI uri = URI.create("http://" + config.statusHost() + ":" + config.statusPort() + path);
        HttpResponse<byte[]> response = HTTP.send(
                HttpRequest.newBuilder(uri).timeout(REPLY_DEADLINE).build(), HttpResponse.BodyHandlers.ofByteArray());
        if (response.statusCode() != 200) {
            throw new IOException(uri + " answered " + response.statusCode());
        }
        return response.body();
    }
}
