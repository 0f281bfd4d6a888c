package dev.continuo.e2e.cluster;

import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Wait;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Headless Chromium on one namespace's status page, through {@code kubectl port-forward}. */
final class Browser implements AutoCloseable {
    private final ChildProcess forward;
    private final String url;

    Browser(String namespace) {
        int port = Network.freePort();
        url = "http://localhost:" + port + "/?still&namespace=" + namespace;
        forward = ChildProcess.start(
                List.of(
                        "kubectl",
                        "port-forward",
                        "-n",
                        "continuo-system",
                        "deployment/continuo-operator",
                        port + ":8081"),
                Scratch.log("port-forward"));
        forward.await("the forward", Wait.DEADLINE, () -> forward.log().contains("Forwarding from"), () -> "");
    }

    /** The document as Chromium has parsed it, once the page's markup matches. */
    String await(String pattern) {
        Wait.until(
                "the page to match " + pattern,
                Wait.DEADLINE,
                () -> markup().matches("(?s).*" + pattern + ".*"),
                this::markup);
        return chromium("--dump-dom");
    }

    void screenshot(Path file) {
        chromium("--screenshot=" + file);
    }

    private String markup() {
        return Command.run("curl", "--silent", "--show-error", "--noproxy", "*", url);
    }

    private String chromium(String action) {
        List<String> command = new ArrayList<>(List.of(
                Tools.folder("chromium").resolve("chromium").toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--hide-scrollbars",
                "--window-size=1280,800",
                "--user-data-dir=" + Scratch.folder("chromium"),
                action));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        command.add(url);
        return Command.run(command);
    }

    @Override
    public void close() {
        forward.end("TERM");
    }
}
