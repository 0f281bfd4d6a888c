package dev.continuo.e2e.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import java.nio.file.Path;

/** Runs the health checks in Argo CD's own Lua engine, which its command line has and which needs no server. */
final class ArgoCd {
    private final Path folder = Scratch.folder("argocd");
    private final Path settings;

    /** Patches a ConfigMap as the docs say to, and reads it back. */
    ArgoCd(Team team) {
        team.kubectl("create", "configmap", "argocd-cm");
        team.kubectl(
                "patch",
                "configmap/argocd-cm",
                "--patch-file",
                Tools.CHECKOUT.resolve("charts/continuo/argocd/health.yaml").toString());
        settings = Scratch.write(
                folder.resolve("argocd-cm.yaml"), team.kubectl("get", "configmap/argocd-cm", "-o", "yaml"));
    }

    /** As {@code Healthy Streaming: Changes are flowing.} */
    String health(JsonNode resource) {
        return Command.run(
                        Tools.folder("argocd").resolve("bin/argocd").toString(),
                        "admin",
                        "settings",
                        "resource-overrides",
                        "health",
                        Scratch.write(folder.resolve("resource.json"), resource.toString())
                                .toString(),
                        "--argocd-cm-path",
                        settings.toString())
                .replace("STATUS: ", "")
                .replace("\nMESSAGE:", "")
                .strip();
    }
}
