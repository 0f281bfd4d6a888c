package dev.continuo.worker.mysql.sink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.continuo.protocol.Json;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.RejectedException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides whether a type keeps a value exactly, and writes it in one spelling. The server cannot be left to decide: even in
 * strict mode it rounds decimals, floats and seconds, drops trailing spaces, and pads binary.
 */
final class ExactValues {
    private static final String OUT_OF_RANGE = "the number is out of the range of ";
    private static final String ROUNDED = "the value would be rounded in ";
    private static final String TOO_LONG = "the value is too long for ";
    private static final String INVALID = "the value is not one of ";

    private static final String NO_DATE = "the value is no date of the years 1 to 9999, as is needed for ";
    private static final int LONGEST_NUMBER = 2_000;
    private static final int NANO_DIGITS = 9;
    private static final Duration LONGEST_TIME =
            Duration.ofHours(838).plusMinutes(59).plusSeconds(59);
    private static final Pattern MOMENT = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[T ]((?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d)(?:\\.(\\d{1,9}))?Z?)?");
    private static final Pattern ZERO_DATE = Pattern.compile("\\d{4}-(?:00-\\d\\d|\\d\\d-00)");
    private static final Pattern TIME = Pattern.compile("(-?)(\\d{2,3}):([0-5]\\d):([0-5]\\d(?:\\.\\d{1,9})?)");
    private static final Pattern UUID_FORM = Pattern.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private ExactValues() {}

    /** @throws RejectedException without its column */
    static byte[] of(ColumnType type, Encoding encoding, byte[] value) {
        return switch (type.family()) {
            case Characters -> characters(type, value);
            case Bytes -> {
                require(value.length <= type.size(), TOO_LONG, type);
                require(
                        type.kind() != ColumnType.Kind.Binary || value.length == type.size(),
                        "the value would be padded in ",
                        type);
                yield value;
            }
            case Json -> {
                count(value);
                JsonValues.requireKept(value);
                yield value;
            }
            default -> {
                require(value.length <= LONGEST_NUMBER, TOO_LONG, type);
                try {
                    yield spelling(type, encoding, new String(value, ISO_8859_1))
                            .getBytes(ISO_8859_1);
                } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
                    throw new RejectedException(null, INVALID + type.sql());
                }
            }
        };
    }

    private static String spelling(ColumnType type, Encoding encoding, String given) {
        String text =
                encoding != Encoding.Boolean ? given : given.equals("true") ? "1" : given.equals("false") ? "0" : "";
        return switch (type.kind()) {
            case Whole, Decimal -> exactNumber(type, new BigDecimal(text));
            case Single, Double -> floating(type, encoding, text);
            case Date, DateTime, Timestamp -> moment(type, text);
            case Time -> time(type, text);
            case Bit -> {
                require(encoding != Encoding.Text || text.length() == type.size(), INVALID, type);
                BigInteger bits = new BigInteger(text, encoding == Encoding.Text ? 2 : 10);
                require(bits.signum() >= 0 && bits.bitLength() <= type.size(), OUT_OF_RANGE, type);
                yield bits.toString();
            }
            default -> {
                require(
                        type.kind() == ColumnType.Kind.Uuid
                                && UUID_FORM.matcher(text).matches(),
                        INVALID,
                        type);
                yield text;
            }
        };
    }

    private static String exactNumber(ColumnType type, BigDecimal given) {
        BigDecimal number = given.scale() == type.scale() ? given : given.stripTrailingZeros();
        long wholeDigits = number.signum() == 0 ? 0 : (long) number.precision() - number.scale();
        require(number.scale() <= type.scale(), ROUNDED, type);
        require(!type.unsigned() || number.signum() >= 0, OUT_OF_RANGE, type);
        if (type.kind() == ColumnType.Kind.Decimal) {
            require(wholeDigits <= type.wholeDigits(), OUT_OF_RANGE, type);
        } else {
            require(
                    wholeDigits <= type.size()
                            && number.toBigInteger().bitLength() < type.size() + (type.unsigned() ? 1 : 0),
                    OUT_OF_RANGE,
                    type);
        }
        return number.setScale(type.scale(), RoundingMode.UNNECESSARY).toPlainString();
    }

    /** With an exponent, so that the server reads it as a double. A FLOAT's value is one too, so nothing is rounded twice. */
    private static String floating(ColumnType type, Encoding encoding, String text) {
        BigDecimal given = new BigDecimal(text).stripTrailingZeros();
        boolean single = type.kind() == ColumnType.Kind.Single;
        double value = given.signum() == 0 ? 0 : single ? Float.parseFloat(text) : Double.parseDouble(text);
        require(Double.isFinite(value), OUT_OF_RANGE, type);
        if (single || encoding != Encoding.Float) {
            String shortest = single ? NumberOutput.toString((float) value, true) : NumberOutput.toString(value, true);
            // A source may write a float with other digits. An exact number must read back as it was.
            require(
                    new BigDecimal(shortest).compareTo(given) == 0
                            || (encoding == Encoding.Float
                                    && new BigDecimal(value)
                                                    .round(new MathContext(given.precision()))
                                                    .compareTo(given)
                                            == 0),
                    ROUNDED,
                    type);
        }
        return doubleText(value);
    }

    static String doubleText(double value) {
        String text = NumberOutput.toString(value == 0 ? 0 : value, true);
        return text.indexOf('E') < 0 ? text + "E0" : text;
    }

    private static String moment(ColumnType type, String text) {
        Matcher form = MOMENT.matcher(text);
        require(form.matches(), NO_DATE, type);
        String day = form.group(1);
        // A zero month or day is MySQL's own, and a source sends one only when it is asked to.
        if (!ZERO_DATE.matcher(day).matches()) {
            require(LocalDate.parse(day).getYear() > 0, NO_DATE, type);
        }
        String time =
                requireNonNullElse(form.group(2), "00:00:00") + fraction(type, requireNonNullElse(form.group(3), ""));
        if (type.kind() == ColumnType.Kind.Date) {
            require(time.equals("00:00:00"), ROUNDED, type);
            return day;
        }
        return day + " " + time;
    }

    /** A time of day, or an interval of hours, as which MySQL's own TIME is sent. */
    private static String time(ColumnType type, String text) {
        Matcher form = TIME.matcher(text);
        require(form.matches() || text.startsWith("PT"), INVALID, type);
        Duration time = Duration.parse(
                text.startsWith("PT")
                        ? text
                        : form.group(1) + "PT" + form.group(2) + "H" + form.group(3) + "M" + form.group(4) + "S");
        Duration size = time.abs();
        require(size.compareTo(LONGEST_TIME) <= 0, TOO_LONG, type);
        String nanos = Integer.toString(size.toNanosPart());
        return String.format(
                        Locale.ROOT,
                        "%s%02d:%02d:%02d",
                        time.isNegative() ? "-" : "",
                        size.toHours(),
                        size.toMinutesPart(),
                        size.toSecondsPart())
                + fraction(type, "0".repeat(NANO_DIGITS - nanos.length()) + nanos);
    }

    private static String fraction(ColumnType type, String digits) {
        int length = digits.length();
        while (length > 0 && digits.charAt(length - 1) == '0') {
            length--;
        }
        require(length <= type.scale(), ROUNDED, type);
        return length == 0 ? "" : "." + digits.substring(0, length);
    }

    private static byte[] characters(ColumnType type, byte[] text) {
        int characters = count(text);
        switch (type.kind()) {
            case Labels -> require(type.labels().contains(new String(text, UTF_8)), "the value is no label of ", type);
            // In bytes of the column's character set. Where that is not UTF-8, the server has the last word.
            case Text -> require(characters <= type.size(), TOO_LONG, type);
            default -> {
                require(characters <= type.size(), TOO_LONG, type);
                require(
                        type.kind() != ColumnType.Kind.Char || text.length == 0 || text[text.length - 1] != ' ',
                        "the value's trailing spaces would be lost in ",
                        type);
            }
        }
        return text;
    }

    private static int count(byte[] utf8) {
        int characters = 0;
        boolean ascii = true;
        for (byte b : utf8) {
            ascii &= b >= 0;
            characters += (b & 0xc0) == 0x80 ? 0 : 1;
        }
        if (!ascii) {
            CharsetDecoder strict = UTF_8.newDecoder();
            ByteBuffer rest = ByteBuffer.wrap(utf8);
            CharBuffer piece = CharBuffer.allocate(Math.min(utf8.length + 1, 4096));
            while (rest.hasRemaining()) {
                if (strict.decode(rest, piece.clear(), true).isError()) {
                    throw new RejectedException(null, "the value is not UTF-8");
                }
            }
        }
        return characters;
    }

    private static void require(boolean holds, String why, ColumnType type) {
        if (!holds) {
            throw new RejectedException(null, why + (type.kind() == ColumnType.Kind.Labels ? "its enum" : type.sql()));
        }
    }
}
