package dev.continuo.worker.mysql.sink;

import java.math.BigInteger;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A type of MySQL or MariaDB. Such text comes from the spec and goes into SQL, so it is put together again from its parts.
 *
 * @param size an integer's or a bit field's bits, a decimal's digits, or the most characters or bytes
 * @param scale the digits after the point, of a decimal or of seconds
 * @param labels of an enum
 */
record ColumnType(String sql, Kind kind, long size, int scale, boolean unsigned, List<String> labels) {
    enum Family {
        Number,
        Moment,
        Time,
        Bits,
        Characters,
        Bytes,
        Json,
        Uuid,
        Other
    }

    enum Kind {
        Whole(Family.Number),
        Decimal(Family.Number),
        Single(Family.Number),
        Double(Family.Number),
        Date(Family.Moment),
        DateTime(Family.Moment),
        Timestamp(Family.Moment),
        Time(Family.Time),
        Bit(Family.Bits),
        Char(Family.Characters),
        VarChar(Family.Characters),
        Text(Family.Characters),
        Labels(Family.Characters),
        Binary(Family.Bytes),
        VarBinary(Family.Bytes),
        Blob(Family.Bytes),
        Json(Family.Json),
        Uuid(Family.Uuid),
        /** The sink cannot tell which values it keeps. */
        Other(Family.Other);

        final Family family;

        Kind(Family family) {
            this.family = family;
        }
    }

    private static final Pattern FORM = Pattern.compile(
            "([a-z]+(?: precision)?) ?(?:\\( ?(\\d{1,5}) ?(?:, ?(\\d{1,2}) ?)?\\))?( unsigned)?(?: zerofill)?");
    private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");
    private static final Map<String, String> ALIASES = Map.of(
            "integer", "int", "numeric", "decimal", "dec", "decimal", "real", "double", "double precision", "double");
    private static final Map<String, Integer> BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);
    private static final Map<String, Integer> LENGTH_BITS = Map.of("tiny", 8, "", 16, "medium", 24, "long", 32);
    private static final int DEFAULT_DIGITS = 10;

    /** As the catalog or a person writes it. */
    static ColumnType of(String text) {
        if (text.startsWith("enum(")) {
            List<String> labels = LABEL.matcher(text)
                    .results()
                    .map(label -> label.group(1).replace("''", "'").replace("\\\\", "\\"))
                    .toList();
            return new ColumnType(text, Kind.Labels, 0, 0, false, labels);
        }
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " "));
        if (!form.matches()) {
            return plain(text, Kind.Other, 0, 0);
        }
        String name = ALIASES.getOrDefault(form.group(1), form.group(1));
        int first = form.group(2) == null ? -1 : Integer.parseInt(form.group(2));
        boolean unsigned = form.group(4) != null;
        String sign = unsigned ? " unsigned" : "";
        if (name.equals("decimal")) {
            int digits = first < 0 ? DEFAULT_DIGITS : first;
            int scale = form.group(3) == null ? 0 : Integer.parseInt(form.group(3));
            return new ColumnType(
                    "decimal(" + digits + "," + scale + ")" + sign, Kind.Decimal, digits, scale, unsigned, List.of());
        }
        if (BITS.containsKey(name) && form.group(3) == null) {
            // Clients take this one width for a boolean.
            String width = name.equals("tinyint") && first == 1 ? "(1)" : "";
            return new ColumnType(name + width + sign, Kind.Whole, BITS.get(name), 0, unsigned, List.of());
        }
        return form.group(3) != null || unsigned ? plain(text, Kind.Other, 0, 0) : named(name, first, text);
    }

    /** @param length -1 if none is given */
    private static ColumnType named(String name, int length, String text) {
        String sized = name + "(" + length + ")";
        if (length >= 0) {
            return switch (name) {
                case "datetime" -> plain(sized, Kind.DateTime, 0, length);
                case "timestamp" -> plain(sized, Kind.Timestamp, 0, length);
                case "time" -> plain(sized, Kind.Time, 0, length);
                case "bit" -> plain(sized, Kind.Bit, length, 0);
                case "char" -> plain(sized, Kind.Char, length, 0);
                case "varchar" -> plain(sized, Kind.VarChar, length, 0);
                case "binary" -> plain(sized, Kind.Binary, length, 0);
                case "varbinary" -> plain(sized, Kind.VarBinary, length, 0);
                default -> plain(text, Kind.Other, 0, 0);
            };
        }
        Integer lengthBits = LENGTH_BITS.get(name.replaceFirst("(text|blob)$", ""));
        if (lengthBits != null && name.matches(".*(text|blob)")) {
            return plain(name, name.endsWith("text") ? Kind.Text : Kind.Blob, (1L << lengthBits) - 1, 0);
        }
        return switch (name) {
            case "datetime", "timestamp", "time" -> named(name, 0, text);
            case "bit", "char", "binary" -> named(name, 1, text);
            case "bool", "boolean" -> of("tinyint(1)");
            case "float" -> plain(name, Kind.Single, 0, 0);
            case "double" -> plain(name, Kind.Double, 0, 0);
            case "date" -> plain(name, Kind.Date, 0, 0);
            case "json" -> plain(name, Kind.Json, 0, 0);
            case "uuid" -> plain(name, Kind.Uuid, 0, 0);
            default -> plain(text, Kind.Other, 0, 0);
        };
    }

    private static ColumnType plain(String sql, Kind kind, long size, int scale) {
        return new ColumnType(sql, kind, size, scale, false, List.of());
    }

    Family family() {
        return kind.family;
    }

    boolean isSameAs(ColumnType other) {
        return kind == other.kind && size == other.size && scale == other.scale && unsigned == other.unsigned;
    }

    /** Whether an index can hold all of a value, in the order in which values compare. */
    boolean canBeKey() {
        return !EnumSet.of(Kind.Text, Kind.Blob, Kind.Labels, Kind.Json, Kind.Other)
                .contains(kind);
    }

    /** Whether a column of the narrower type can be changed to this one, and its values stay what they were. */
    boolean widens(ColumnType narrow) {
        return !isSameAs(narrow)
                && switch (kind) {
                    case Whole -> narrow.kind == Kind.Whole && size > narrow.size;
                    case Decimal ->
                        narrow.isExactNumber() && scale >= narrow.scale && wholeDigits() >= narrow.wholeDigits();
                    case Double -> narrow.kind == Kind.Single;
                    case VarChar -> (narrow.kind == Kind.VarChar || narrow.kind == Kind.Char) && size >= narrow.size;
                    case Text -> narrow.family() == Family.Characters || narrow.isExactNumber();
                    default -> false;
                };
    }

    private boolean isExactNumber() {
        return kind == Kind.Whole || kind == Kind.Decimal;
    }

    long wholeDigits() {
        return kind == Kind.Whole
                ? BigInteger.ONE.shiftLeft((int) size - 1).toString().length()
                : size - scale;
    }
}
