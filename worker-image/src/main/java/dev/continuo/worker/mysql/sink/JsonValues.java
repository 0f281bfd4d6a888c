package dev.continuo.worker.mysql.sink;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.continuo.protocol.Json;
import dev.continuo.worker.event.RejectedException;
import java.io.IOException;
import java.math.BigDecimal;

/** MySQL's JSON type keeps values, not text: the last of two equal names, and numbers as 64-bit integers or doubles. */
final class JsonValues {
    /** Within these, both the digits and the power of ten are exact doubles, so even MySQL's quick parser is exact. */
    private static final int MOST_DIGITS = 15;

    private static final int LARGEST_POWER = 22;
    private static final ObjectReader TREES =
            Json.MAPPER.reader().with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private JsonValues() {}

    static void requireKept(byte[] json) {
        try (JsonParser parser =
                TREES.with(StreamReadFeature.STRICT_DUPLICATE_DETECTION).createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isNumeric() && !isKept(token, parser.getDecimalValue())) {
                    throw new RejectedException(null, "a number in the value could be rounded in json");
                }
            }
        } catch (IOException | NumberFormatException e) {
            throw new RejectedException(null, "the value is not JSON, or has a name twice in one object");
        }
    }

    private static boolean isKept(JsonToken token, BigDecimal number) {
        return token == JsonToken.VALUE_NUMBER_INT
                ? number.toBigInteger().bitLength() <= (number.signum() < 0 ? Long.SIZE - 1 : Long.SIZE)
                : number.precision() <= MOST_DIGITS && Math.abs((long) number.scale()) <= LARGEST_POWER;
    }

    static boolean areEqual(byte[] one, byte[] other) {
        try {
            return TREES.readTree(one).equals(JsonValues::compare, TREES.readTree(other));
        } catch (IOException e) {
            return false;
        }
    }

    private static int compare(JsonNode one, JsonNode other) {
        return one.isNumber() && other.isNumber()
                ? one.decimalValue().compareTo(other.decimalValue())
                : one.equals(other) ? 0 : 1;
    }
}
