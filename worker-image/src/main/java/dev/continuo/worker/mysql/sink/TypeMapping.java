package dev.continuo.worker.mysql.sink;

import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.sink.ColumnType.Family;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sql.TypeName;
import java.util.List;

/** Which types take a source's column. Every source describes its columns with PostgreSQL's types. */
final class TypeMapping {
    /** For a number with no stated scale. */
    static final ColumnType WIDEST_DECIMAL = ColumnType.of("decimal(65,30)");

    private static final String LONG_TEXT = "longtext";

    /** InnoDB's 3,072 bytes for an index, at four to a character. */
    private static final int KEY_CHARACTERS = 768;

    private static final int BYTES_PER_CHARACTER = 4;

    /** Longer ones would soon fill the 65,535 bytes that a row's VARCHAR columns share. */
    private static final int LONGEST_VARCHAR = 255;

    private TypeMapping() {}

    /** @param keyParts the number of columns in the primary key, or 0 if this is not one of them */
    static ColumnType of(TableSchema.Column column, List<TableSchema.UserType> types, int keyParts) {
        ColumnType type = ColumnType.of(
                switch (column.encoding()) {
                    case Boolean -> "tinyint(1)";
                    case Integer ->
                        switch (base(column, types).name()) {
                            case "smallint" -> "smallint";
                            case "integer" -> "int";
                            default -> "bigint";
                        };
                    case Float -> base(column, types).name().equals("real") ? "float" : "double";
                    case Date -> "date";
                    case Timestamp, TimestampUtc -> "datetime(6)";
                    case Binary -> "longblob";
                    case Text -> ofText(base(column, types), types);
                });
        return keyParts == 0 ? type : forKey(type, keyParts);
    }

    /** The key's columns have equal shares of the index. */
    static ColumnType forKey(ColumnType type, int keyParts) {
        int share = KEY_CHARACTERS / keyParts;
        return switch (type.kind()) {
            case Blob -> ColumnType.of("varbinary(" + share * BYTES_PER_CHARACTER + ")");
            case Text, Labels -> ColumnType.of("varchar(" + share + ")");
            case VarChar -> ColumnType.of("varchar(" + Math.min(share, type.size()) + ")");
            default -> type;
        };
    }

    private static String ofText(TypeName type, List<TableSchema.UserType> types) {
        if (type.array()) {
            return LONG_TEXT;
        }
        int length = type.modifier(0, Integer.MAX_VALUE);
        return switch (type.name()) {
            case "numeric" -> type.modifiers().isEmpty() ? WIDEST_DECIMAL.sql() : decimal(length, type.modifier(1, 0));
            // CHAR would drop the spaces that pad a value.
            case "character varying", "character" -> length <= LONGEST_VARCHAR ? "varchar(" + length + ")" : LONG_TEXT;
            case "uuid" -> "char(36)";
            case "time without time zone" -> "time(6)";
            case "bit" -> length <= Long.SIZE ? "bit(" + length + ")" : LONG_TEXT;
            // A label has 63 bytes at most.
            default -> types.stream().anyMatch(type::names) ? "varchar(63)" : LONG_TEXT;
        };
    }

    private static String decimal(int precision, int givenScale) {
        int scale = Math.max(givenScale, 0);
        long digits = Math.max((long) precision - givenScale, 0) + scale;
        return digits <= WIDEST_DECIMAL.size() && scale <= WIDEST_DECIMAL.scale()
                ? "decimal(" + digits + "," + scale + ")"
                : LONG_TEXT;
    }

    /** Whether the type is for such values. Whether it is large enough is checked for each of them. */
    static boolean suits(ColumnType own, TableSchema.Column column, List<TableSchema.UserType> types) {
        Family family = own.family();
        TypeName source = base(column, types);
        if (column.encoding() == Encoding.Binary || source.array()) {
            return family == of(column, types, 0).family();
        }
        return family == Family.Characters
                || family == of(column, types, 0).family()
                || switch (source.name()) {
                    case "boolean" -> family == Family.Bits;
                    case "numeric" -> family == Family.Number;
                    case "json", "jsonb" -> family == Family.Json;
                    case "uuid" -> family == Family.Uuid;
                    default -> family == Family.Time && source.name().startsWith("interval");
                };
    }

    /** Whether two values can differ in nothing but letter case or trailing spaces. */
    static boolean needsExactCollation(TableSchema.Column column, List<TableSchema.UserType> types) {
        return column.encoding() == Encoding.Text && !base(column, types).sql().equals("uuid");
    }

    /** As 1.0 and 1.00, or 0 and -0. */
    static boolean spellsNumbersManyWays(TableSchema.Column column, List<TableSchema.UserType> types) {
        return column.encoding() == Encoding.Float || base(column, types).sql().equals("numeric");
    }

    static ColumnType of(Metadata column) {
        return ColumnType.of(
                switch (column) {
                    case SOURCE_TIME, PROCESSED_AT -> "datetime(6)";
                    case OP -> "char(1)";
                    case DELETED -> "tinyint(1)";
                    case PARTITION -> "int";
                    case OFFSET -> "bigint";
                });
    }

    private static TypeName base(TableSchema.Column column, List<TableSchema.UserType> types) {
        return TypeName.baseOf(TypeName.of(column), types);
    }
}
