package dev.continuo.worker.runtime;

import dev.continuo.protocol.Problem;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server's address. Only plain names pass, so a host cannot carry settings into a JDBC URL. */
public record Host(String name, int port) {
    private static final int MAX_PORT = 65_535;
    private static final Pattern FORM = Pattern.compile("([\\w.-]+|\\[[0-9a-fA-F:.]+])(?::(\\d{1,5}))?");

    public static Host parse(String text, int defaultPort) {
        Matcher form = FORM.matcher(text.strip());
        if (form.matches()) {
            int port = form.group(2) == null ? defaultPort : Integer.parseInt(form.group(2));
            if (port > 0 && port <= MAX_PORT) {
                return new Host(form.group(1), port);
            }
        }
        // The text is not quoted back: a pasted URL may hold a password.
        throw new ProblemException(
                Problem.blocked("InvalidHost", "Write each host as name, name:port or [IPv6 address]:port."));
    }

    @Override
    public String toString() {
        return name + ":" + port;
    }
}
