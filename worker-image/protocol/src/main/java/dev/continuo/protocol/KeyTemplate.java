package dev.continuo.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * How a row's Redis key is spelt, such as {@code ${table}:${id}}. A separator follows each value but the last, and values
 * have their separators escaped. So a key can be read back in only one way, and two rows never share one.
 */
public final class KeyTemplate {
    public static final int MAX_LENGTH = 256;

    /** What the sink's own keys begin with. */
    public static final String RESERVED = "continuo:";

    public static final char ESCAPE = '%';

    private static final char JOINER = ':';
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(column:)?([^}]+)}");
    private static final Pattern SEPARATOR = Pattern.compile("[\\p{Punct} &&[^%]]");
    private static final int ANY_VALUE = -1;
    private static final int ANY_VALUES = -2;

    public enum Kind {
        Text,
        Column,
        /** All columns of the row's key, with colons between. */
        Key
    }

    /** @param text the text itself, or the column's name */
    public record Part(Kind kind, String text) {}

    private final List<Part> parts;
    private final BitSet separators = new BitSet();

    /** A byte of text, or one of the wildcards. */
    private final int[] tokens;

    private KeyTemplate(List<Part> parts) {
        this.parts = List.copyOf(parts);
        separators.set(JOINER);
        for (int i = 1; i < parts.size(); i++) {
            if (parts.get(i - 1).kind() == Kind.Text) {
                continue;
            }
            Part next = parts.get(i);
            if (next.kind() != Kind.Text || !SEPARATOR.matcher(next.text()).lookingAt()) {
                throw new IllegalArgumentException("a value is not followed by a separator, so two rows could get"
                        + " one key. Put a colon or other punctuation, but not %, after it");
            }
            separators.set(next.text().charAt(0));
        }
        tokens = parts.stream()
                .flatMapToInt(part -> switch (part.kind()) {
                    case Text -> Arrays.stream(literal(part.text().getBytes(UTF_8)));
                    case Column -> IntStream.of(ANY_VALUE);
                    case Key -> IntStream.of(ANY_VALUES);
                })
                .toArray();
    }

    /** @throws IllegalArgumentException with a sentence for the user */
    public static KeyTemplate parse(String text, TableName table) {
        try {
            return new KeyTemplate(parts(text.strip(), table));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("A template of " + table + " is not valid: " + e.getMessage() + ".", e);
        }
    }

    private static List<Part> parts(String text, TableName table) {
        if (text.isEmpty() || text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("it must have 1 to " + MAX_LENGTH + " characters");
        }
        List<Part> parts = new ArrayList<>();
        Matcher found = PLACEHOLDER.matcher(text);
        int at = 0;
        for (; found.find(); at = found.end()) {
            addText(parts, text.substring(at, found.start()));
            switch (found.group(1) == null ? found.group(2).strip() : "") {
                case "schema" -> addText(parts, table.schema());
                case "table" -> addText(parts, table.table());
                case "key" -> parts.add(new Part(Kind.Key, ""));
                default -> parts.add(new Part(Kind.Column, found.group(2).strip()));
            }
        }
        if (PLACEHOLDER.matcher(text).replaceAll(" ").contains("${")) {
            throw new IllegalArgumentException("a ${ lacks its name or its }");
        }
        addText(parts, text.substring(at));
        if (parts.get(0).kind() == Kind.Text && parts.get(0).text().startsWith(RESERVED)) {
            throw new IllegalArgumentException("keys that begin with " + RESERVED + " hold the sink's offsets");
        }
        return parts;
    }

    private static void addText(List<Part> parts, String text) {
        int last = parts.size() - 1;
        if (last >= 0 && parts.get(last).kind() == Kind.Text) {
            parts.set(last, new Part(Kind.Text, parts.get(last).text() + text));
        } else if (!text.isEmpty()) {
            parts.add(new Part(Kind.Text, text));
        }
    }

    public List<Part> parts() {
        return parts;
    }

    /** Has only text and columns. */
    public KeyTemplate withKey(List<String> columns) {
        List<Part> spelt = new ArrayList<>();
        for (Part part : parts) {
            if (part.kind() != Kind.Key) {
                spelt.add(part);
                continue;
            }
            for (int i = 0; i < columns.size(); i++) {
                addText(spelt, i == 0 ? "" : String.valueOf(JOINER));
                spelt.add(new Part(Kind.Column, columns.get(i)));
            }
        }
        return new KeyTemplate(spelt);
    }

    /** Whether a value's byte is written as {@link #ESCAPE} and two hexadecimal digits. */
    public boolean escapes(byte b) {
        return b == ESCAPE || (b >= 0 && separators.get(b));
    }

    /** Whether some values could give both templates the same key. */
    public boolean overlaps(KeyTemplate other) {
        return meets(other.tokens, other);
    }

    /** Whether some values give this key. */
    public boolean matches(byte[] key) {
        return meets(literal(key), this);
    }

    /** Walks both at once. {@code reached[j]} says that some text leads to the present token here and to token j there. */
    private boolean meets(int[] theirs, KeyTemplate other) {
        BitSet reached = new BitSet();
        reached.set(0);
        for (int i = 0; i <= tokens.length && !reached.isEmpty(); i++) {
            boolean more = i < tokens.length;
            BitSet next = new BitSet();
            for (int j = reached.nextSetBit(0); j >= 0; j = reached.nextSetBit(j + 1)) {
                boolean theyHaveMore = j < theirs.length;
                if (!more && !theyHaveMore) {
                    return true;
                }
                if (theyHaveMore && (theirs[j] < 0 || (more && covers(tokens[i], theirs[j])))) {
                    reached.set(j + 1);
                }
                if (more && (tokens[i] < 0 || (theyHaveMore && other.covers(theirs[j], tokens[i])))) {
                    next.set(j);
                }
                if (more && theyHaveMore && tokens[i] == theirs[j]) {
                    next.set(j + 1);
                }
            }
            reached = next;
        }
        return false;
    }

    /** Whether the token is a wildcard whose values can hold the byte. */
    private boolean covers(int token, int b) {
        return token < 0 && (!separators.get(b) || (token == ANY_VALUES && b == JOINER));
    }

    private static int[] literal(byte[] text) {
        int[] tokens = new int[text.length];
        Arrays.setAll(tokens, i -> Byte.toUnsignedInt(text[i]));
        return tokens;
    }
}
