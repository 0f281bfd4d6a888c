package dev.continuo.worker.postgres.source;

import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.postgresql.core.Oid;

/** Looks up column types in the catalog, through domains and arrays down to the types that they are made of. */
public final class Types {
    static final long FIRST_USER_OID = 16_384;
    static final Type TEXT = new Type("text", Oid.TEXT, List.of());

    /**
     * @param text the type's name in SQL
     * @param baseOid the type under any domains
     * @param needs the enums and domains that it is made of, innermost first
     */
    public record Type(String text, long baseOid, List<TableSchema.UserType> needs) {
        Encoding encoding() {
            return switch ((int) baseOid) {
                case Oid.BOOL -> Encoding.Boolean;
                case Oid.INT2, Oid.INT4, Oid.INT8, Oid.OID -> Encoding.Integer;
                case Oid.FLOAT4, Oid.FLOAT8 -> Encoding.Float;
                case Oid.DATE -> Encoding.Date;
                case Oid.TIMESTAMP -> Encoding.Timestamp;
                case Oid.TIMESTAMPTZ -> Encoding.TimestampUtc;
                case Oid.BYTEA -> Encoding.Binary;
                default -> Encoding.Text;
            };
        }

        boolean hasEnum() {
            return needs.stream().anyMatch(type -> type.labels() != null);
        }
    }

    private final Connection connection;
    private final Map<List<Long>, Type> builtIn = new ConcurrentHashMap<>();

    public Types(Connection connection) {
        this.connection = connection;
    }

    public Type of(Column column) throws SQLException {
        return of(column.typeOid(), column.typeModifier());
    }

    private Type of(long oid, int modifier) throws SQLException {
        List<Long> key = List.of(oid, (long) modifier);
        Type known = builtIn.get(key);
        if (known != null) {
            return known;
        }
        List<Type> found = Sql.rows(connection, """
                SELECT format_type(t.oid, ?) AS text, n.nspname, t.typname, t.typtype, t.typbasetype, t.typtypmod,
                       CASE WHEN t.typcategory = 'A' THEN t.typelem ELSE 0 END AS element,
                       ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) AS labels
                FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace WHERE t.oid = ?::oid
                """, row -> type(oid, row), modifier, oid);
        // A backlog can hold values of a type that has since been dropped. Their text is still exact.
        Type type = found.isEmpty() ? TEXT : found.get(0);
        if (oid < FIRST_USER_OID) {
            builtIn.put(key, type);
        }
        return type;
    }

    private Type type(long oid, ResultSet row) throws SQLException {
        String text = row.getString("text");
        String schema = row.getString("nspname");
        String name = row.getString("typname");
        if (row.getString("typtype").equals("e")) {
            List<String> labels = Sql.texts(row.getArray("labels"));
            return new Type(text, oid, List.of(new TableSchema.UserType(schema, name, labels, null)));
        }
        if (row.getString("typtype").equals("d")) {
            Type base = of(row.getLong("typbasetype"), row.getInt("typtypmod"));
            List<TableSchema.UserType> needs = new ArrayList<>(base.needs());
            if (oid >= FIRST_USER_OID) {
                needs.add(new TableSchema.UserType(schema, name, null, base.text()));
            }
            return new Type(text, base.baseOid(), needs);
        }
        long element = row.getLong("element");
        return new Type(text, oid, element == 0 ? List.of() : of(element, -1).needs());
    }
}
