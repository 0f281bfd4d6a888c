package dev.continuo.worker.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.function.Predicate;

/** Writes values as PostgreSQL would. Both a query's result and the binlog come through here, so they give the same text. */
final class Values {
    private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);

    private Values() {}

    static String date(int year, int month, int day) {
        if (year == 0 || month == 0 || day == 0 || !YearMonth.of(year, month).isValidDay(day)) {
            throw new Inexact("it is a zero date, or a day that its month does not have", true);
        }
        return anyDate(year, month, day);
    }

    static String anyDate(int year, int month, int day) {
        return padded(year, 4) + "-" + padded(month, 2) + "-" + padded(day, 2);
    }

    static String timeOfDay(int hour, int minute, int second, int micros) {
        return padded(hour, 2) + ":" + padded(minute, 2) + ":" + padded(second, 2) + fraction(micros);
    }

    /** A TIME runs from -838 to 838 hours, so it is a duration. */
    static String duration(boolean negative, int hours, int minutes, int seconds, int micros) {
        String sign = negative ? "-" : "";
        String text = (hours == 0 ? "" : sign + hours + "H")
                + (minutes == 0 ? "" : sign + minutes + "M")
                + (seconds == 0 && micros == 0 ? "" : sign + seconds + fraction(micros) + "S");
        return "PT" + (text.isEmpty() ? "0S" : text);
    }

    private static String fraction(int micros) {
        int digits = 6;
        int rest = micros;
        for (; digits > 0 && rest % 10 == 0; digits--) {
            rest /= 10;
        }
        return digits == 0 ? "" : "." + padded(rest, digits);
    }

    static String padded(int number, int digits) {
        String text = Integer.toString(number);
        return "0".repeat(Math.max(0, digits - text.length())) + text;
    }

    static String real(float value) {
        String sign = Float.floatToIntBits(value) < 0 ? "-" : "";
        float size = Math.abs(value);
        return sign + floating(shortest(NumberOutput.toString(size, true), one -> one.floatValue() == size), 6);
    }

    static String doublePrecision(double value) {
        return (Double.doubleToLongBits(value) < 0 ? "-" : "") + floating(digits(Math.abs(value)), 15);
    }

    /** The fewest that read back as the value. */
    static BigDecimal digits(double value) {
        return shortest(NumberOutput.toString(value, true), one -> one.doubleValue() == value);
    }

    /** Java writes two digits even where one is enough. */
    private static BigDecimal shortest(String java, Predicate<BigDecimal> readsBack) {
        BigDecimal digits = new BigDecimal(java).stripTrailingZeros();
        BigDecimal one = digits.round(new MathContext(1));
        return digits.precision() == 2 && readsBack.test(one) ? one.stripTrailingZeros() : digits;
    }

    private static String floating(BigDecimal digits, int plainBelow) {
        int exponent = exponent(digits);
        return exponent >= -4 && exponent < plainBelow
                ? digits.toPlainString()
                : digits.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                        + (exponent < 0 ? "e-" : "e+")
                        + padded(Math.abs(exponent), 2);
    }

    static int exponent(BigDecimal digits) {
        return digits.precision() - digits.scale() - 1;
    }

    static String bits(byte[] bigEndian, int count) {
        String text = new BigInteger(1, bigEndian).toString(2);
        return "0".repeat(Math.max(0, count - text.length())) + text;
    }

    /** @param padTo the binlog leaves out the zeros at the end of a BINARY */
    static byte[] binary(byte[] bytes, int start, int length, int padTo) {
        byte[] text = new byte[2 + 2 * Math.max(length, padTo)];
        text[0] = '\\';
        text[1] = 'x';
        for (int i = 0; i < length; i++) {
            text[2 + 2 * i] = HEX[bytes[start + i] >> 4 & 15];
            text[3 + 2 * i] = HEX[bytes[start + i] & 15];
        }
        Arrays.fill(text, 2 + 2 * length, text.length, (byte) '0');
        return text;
    }
}
