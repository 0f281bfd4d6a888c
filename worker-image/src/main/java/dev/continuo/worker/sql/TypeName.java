package dev.continuo.worker.sql;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.event.TableSchema.UserType;
import dev.continuo.worker.runtime.ProblemException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A type as {@code format_type} writes it. Such text comes from a topic and goes into SQL, so only what matches that
 * function's grammar passes.
 *
 * @param name without modifiers and brackets
 */
public record TypeName(String sql, String name, List<String> modifiers, boolean array) {
    private static final String IDENTIFIER = "(?:[a-z_][a-z0-9_$]*+|\"(?:[^\"\\x00]|\"\")++\")";
    private static final String FIELD = "(?:year|month|day|hour|minute|second)";
    private static final Pattern FORM = Pattern.compile("(double precision|character varying|bit varying|interval "
            + FIELD + "(?: to " + FIELD + ")?|" + IDENTIFIER + "(?:\\." + IDENTIFIER + ")?)"
            + "(?:\\((-?\\w{1,32}(?:,-?\\w{1,32}){0,7})\\))?( with(?:out)? time zone)?(\\[])?");
    private static final Pattern QUALIFIED = Pattern.compile("(" + IDENTIFIER + ")\\.(" + IDENTIFIER + ")");
    private static final int MAX_LENGTH = 512;
    private static final int FULL_TIME_PRECISION = 6;
    private static final Map<String, Integer> INTEGER_DIGITS = Map.of("smallint", 5, "integer", 10, "bigint", 19);
    private static final Set<String> TIMES = Set.of(
            "timestamp with time zone",
            "timestamp without time zone",
            "time with time zone",
            "time without time zone",
            "interval");

    public static Optional<TypeName> tryParse(String text) {
        Matcher form = FORM.matcher(text);
        if (text.length() > MAX_LENGTH || !form.matches()) {
            return Optional.empty();
        }
        return Optional.of(new TypeName(
                text,
                form.group(1) + (form.group(3) == null ? "" : form.group(3)),
                form.group(2) == null ? List.of() : List.of(form.group(2).split(",", -1)),
                form.group(4) != null));
    }

    /** Takes a type as people write it, in any case and with spaces. */
    public static Optional<TypeName> fromUser(String text) {
        if (text.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        String[] parts = text.strip().split("\"", -1);
        for (int i = 0; i < parts.length; i += 2) {
            parts[i] = parts[i].toLowerCase(Locale.ROOT)
                    .replaceAll("\\s+", " ")
                    .replaceAll(" ?([(,\\[]) ?| (?=\\))", "$1");
        }
        return tryParse(String.join("\"", parts));
    }

    /** @param owner what has the type, for the message */
    public static TypeName parse(String text, String owner) {
        return tryParse(text)
                .orElseThrow(() -> new ProblemException(Problem.blocked(
                        "SchemaInvalid",
                        "The schema topic gives " + owner + " a type that is not a PostgreSQL type name. Check who"
                                + " can write to that topic.")));
    }

    /** Whether this is the type, or an array of it. */
    public boolean names(UserType type) {
        Matcher parts = QUALIFIED.matcher(name);
        return parts.matches()
                && quoted(parts.group(1)).equals(quote(type.schema()))
                && quoted(parts.group(2)).equals(quote(type.name()));
    }

    private static String quoted(String identifier) {
        return identifier.startsWith("\"") ? identifier : quote(identifier);
    }

    private static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static TypeName of(TableSchema.Column column) {
        return parse(column.type(), "column " + column.name());
    }

    /** Answers the type under the source's domains. Each is listed after those that it needs. */
    public static TypeName baseOf(TypeName type, List<UserType> types) {
        TypeName base = type;
        for (int i = types.size() - 1; i >= 0; i--) {
            UserType domain = types.get(i);
            if (domain.baseType() != null && !base.array() && base.names(domain)) {
                base = parse(domain.baseType(), "domain " + domain.name());
            }
        }
        return base;
    }

    /** Whether every value of {@code source} fits with nothing rounded or cut. When in doubt, no. */
    public boolean holds(TypeName source) {
        boolean unbounded = modifiers.isEmpty();
        boolean anyText = unbounded && (name.equals("text") || name.equals("character varying"));
        if (sql.equals(source.sql) || (anyText && (!array || source.array))) {
            return true;
        }
        if (array != source.array) {
            return false;
        }
        Integer sourceDigits = INTEGER_DIGITS.get(source.name);
        if (sourceDigits != null) {
            return name.equals("numeric")
                    ? unbounded || (modifier(1, 0) >= 0 && wholeDigits() >= sourceDigits)
                    : INTEGER_DIGITS.getOrDefault(name, 0) >= sourceDigits;
        }
        if (!name.equals(source.name)) {
            return (name.equals("double precision") && source.name.equals("real"))
                    || (name.equals("json") && source.name.equals("jsonb"));
        }
        if (TIMES.contains(name)) {
            return modifier(0, FULL_TIME_PRECISION) >= source.modifier(0, FULL_TIME_PRECISION);
        }
        if (unbounded || source.modifiers.isEmpty()) {
            return unbounded;
        }
        return switch (name) {
            case "numeric" -> modifier(1, 0) >= source.modifier(1, 0) && wholeDigits() >= source.wholeDigits();
            case "character varying", "bit varying" -> modifier(0, 0) >= source.modifier(0, Integer.MAX_VALUE);
            default -> false;
        };
    }

    private int wholeDigits() {
        return modifier(0, 0) - modifier(1, 0);
    }

    public int modifier(int index, int otherwise) {
        return index < modifiers.size() && modifiers.get(index).matches("-?\\d{1,9}")
                ? Integer.parseInt(modifiers.get(index))
                : otherwise;
    }
}
