package dev.continuo.e2e.bench;

import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.worker.ImageJvm;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.WorkerConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a worker as its image would. */
final class WorkerJvm {
    private WorkerJvm() {}

    static ChildProcess start(WorkerConfig config, List<String> extraFlags) {
        String name = config.id().name();
        Path folder = Scratch.folder("worker");
        Path file = Scratch.write(folder.resolve("config.json"), Json.text(config));
        List<String> command = new ArrayList<>(ImageJvm.command(
                extraFlags.stream().map(flag -> flag.replace("{run}", name)).toList()));
        command.addAll(List.of(
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                Tools.classpath("worker-image"),
                "dev.continuo.worker.Main",
                file.toString()));
        return ChildProcess.start(command, Scratch.log(name));
    }
}
