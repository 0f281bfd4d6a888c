package dev.continuo.operator.database;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.SourcePostgres;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.SourceDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, where a source has a slot and a publication. The CRD allows no quote in their names. */
record PostgresKind(SourcePostgres endpoint, ResourceId id, boolean adopts) implements SourceKind {
    private static final String DEFAULT_SLOT_FORM = "continuo_.*_[0-9a-f]{8}";

    @Override
    public String title() {
        return "PostgreSQL";
    }

    @Override
    public SourceDatabase database(DatabaseAccess access) {
        return new SourceConfig.Postgres(
                access.toPostgres(endpoint.database()),
                access.owner(),
                SourceConfig.Reader.valueOf(endpoint.reader().name()),
                slot(),
                publication(),
                SourceConfig.PublicationCreate.valueOf(
                        endpoint.publication().create().name()));
    }

    @Override
    public TableNames tableNames() {
        return TableNames.inPostgres("public");
    }

    @Override
    public String slot() {
        return requireNonNullElse(endpoint.slot(), id.defaultSlot());
    }

    @Override
    public @Nullable String refusal() {
        return Stream.of(slot(), publication())
                .filter(name -> name.matches(DEFAULT_SLOT_FORM) && !name.equals(id.defaultSlot()))
                .findFirst()
                .map(name -> "The name " + name + " has the form of another source's default slot and publication.")
                .orElse(null);
    }

    @Override
    public Leftovers leftovers() {
        String made = "the slot " + slot();
        List<String> sql = new ArrayList<>(List.of("SELECT pg_drop_replication_slot('" + slot() + "');"));
        if (!adopts && endpoint.publication().create() != SourcePostgres.Create.Disabled) {
            made += " and the publication " + publication();
            sql.add("DROP PUBLICATION IF EXISTS \"" + publication() + "\";");
        }
        return new Leftovers(
                "Slot",
                made + Leftovers.where(endpoint.database(), endpoint),
                "A slot keeps the log until the disk is full."
                        + (adopts ? " Keep it only if the connector reads it." : ""),
                sql,
                true);
    }

    private String publication() {
        return requireNonNullElse(endpoint.publication().name(), slot());
    }
}
