package dev.continuo.operator.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.operator.Obstacle;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TablePattern;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the table names of a spec, by one database's rules.
 *
 * @param defaultSchema that of a name which gives none; absent where it must give one
 * @param postgres whether PostgreSQL's limit on a name's length holds
 */
public record TableNames(@Nullable String defaultSchema, boolean postgres) {
    public static final TableNames QUALIFIED = new TableNames(null, false);

    private static final int MAX_POSTGRES_BYTES = 63;

    public static TableNames in(String schema) {
        return new TableNames(schema, false);
    }

    public static TableNames inPostgres(String schema) {
        return new TableNames(schema, true);
    }

    public static boolean hasSchema(String text) {
        return text.replaceAll("\"[^\"]*\"", "").contains(".");
    }

    public TableName parse(String text) {
        try {
            TableName name = TableName.parse(text);
            return checked(hasSchema(text) ? name : new TableName(schemaFor(text), name.table()));
        } catch (IllegalArgumentException e) {
            throw Obstacle.invalidSpec(String.valueOf(e.getMessage()));
        }
    }

    public TablePattern parsePattern(String text) {
        try {
            TablePattern given = TablePattern.parse(text);
            TablePattern pattern = hasSchema(text) ? given : new TablePattern(List.of(schemaFor(text)), given.table());
            pattern.exact().ifPresent(this::checked);
            return pattern;
        } catch (IllegalArgumentException e) {
            throw Obstacle.invalidSpec(String.valueOf(e.getMessage()));
        }
    }

    /** PostgreSQL cuts longer names short, so that two of them could mean one table. */
    public TableName checked(TableName name) {
        if (postgres
                && Stream.of(name.schema(), name.table())
                        .anyMatch(part -> part.getBytes(UTF_8).length > MAX_POSTGRES_BYTES)) {
            throw Obstacle.invalidSpec("A part of the table name " + name + " is longer than PostgreSQL's "
                    + MAX_POSTGRES_BYTES + " bytes.");
        }
        return name;
    }

    private String schemaFor(String text) {
        if (defaultSchema == null) {
            throw Obstacle.invalidSpec("The table " + text
                    + " needs a schema, since this kind of database has no default one. Write schema." + text + ".");
        }
        return defaultSchema;
    }
}
