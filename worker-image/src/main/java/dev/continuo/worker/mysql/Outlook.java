package dev.continuo.worker.mysql;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides the conditions that warn of a gap before it opens. */
final class Outlook {
    private static final Duration SHORTEST_EXPIRY = Duration.ofDays(1);

    private Outlook() {}

    /** Null on another server, whose offsets are not comparable. */
    static @Nullable Long lagBytes(Place place, String server, List<Log.Offset> files) {
        return !place.server().equals(server)
                ? null
                : files.stream()
                        .filter(file -> file.isAtOrAfter(place.end()))
                        .mapToLong(file -> file.bytes()
                                - (file.number() == place.end().number()
                                        ? place.end().bytes()
                                        : 0))
                        .sum();
    }

    /** @param behind how long a transaction has waited to be read, at most */
    static Check retention(Duration expiry, Duration behind) {
        if (expiry.isZero()) {
            return Check.yes(
                    "WithinLimits", "Binlogs do not expire by age. A purge by hand or by size can still open a gap.");
        }
        String kept = "Binlogs expire after " + expiry.toSeconds() + " s";
        if (behind.compareTo(expiry.dividedBy(2)) > 0) {
            return Check.no(
                    "HeadroomLow",
                    kept
                            + ", and the source is behind by over half of that. Let it run, or raise binlog_expire_logs_seconds.");
        }
        return expiry.compareTo(SHORTEST_EXPIRY) < 0
                ? Check.no(
                        "ExpiryShort",
                        kept + ", so a short outage opens a gap. Raise binlog_expire_logs_seconds to a day or more.")
                : Check.yes("WithinLimits", kept + ".");
    }

    /** Each other host must be able to carry the stream on from the place. */
    static Check failover(List<Connector> others, String primary, Place place) {
        if (others.isEmpty()) {
            return Check.unknown("NoStandbyListed", "List the replicas in hosts to have them checked and followed.");
        }
        for (Connector other : others) {
            try (Session session = other.open()) {
                Settings settings = Settings.of(session);
                if (!settings.isReadOnly() && !settings.serverId().equals(primary)) {
                    return Check.no(
                            "SeveralPrimaries",
                            other.host()
                                    + " takes writes too, and they are not captured. Set read_only on all but the primary.");
                }
                Optional<Check> fault = replicaSettings(other.flavor(), settings, other.host());
                if (fault.isEmpty()) {
                    Log log = new Log(session);
                    fault = replicaLog(place.gtids(), log.history(), log.purged(log.files()), other.host());
                }
                if (fault.isPresent()) {
                    return fault.get();
                }
            } catch (SQLException | ProblemException e) {
                return Check.no(
                        "StandbyUnreachable",
                        other.host() + " cannot be checked. "
                                + Failures.explain(e, MySqlProblems::explain).message());
            }
        }
        return Check.yes(
                "ReplicasLogging",
                "Each replica logs what it applies. Promote only one that has every transaction of the primary.");
    }

    static Optional<Check> replicaSettings(Flavor flavor, Settings settings, Host host) {
        return Preflight.ofSettings(flavor, settings).stream()
                .findFirst()
                .map(fault -> Check.no(fault.reason(), host + ": " + fault.message()));
    }

    static Optional<Check> replicaLog(Gtids read, Gtids history, Gtids purged, Host host) {
        if (!read.toString().isEmpty() && !history.isRelatedTo(read)) {
            return Optional.of(Check.no("NotAReplica", host + " has nothing of the primary's history."));
        }
        return read.covers(purged)
                ? Optional.empty()
                : Optional.of(Check.no("LogPurged", "The binlog of " + host + " starts after the source's position."));
    }
}
