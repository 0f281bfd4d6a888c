package dev.continuo.protocol;

import java.util.regex.Pattern;

/** An AMQP address, in which {@code {schema}}, {@code {table}} and {@code {operation}} stand for those of each change. */
public record AddressTemplate(String text) {
    private static final String OPERATION = "{operation}";
    private static final Pattern FORM = Pattern.compile("([^{}\\p{Cntrl}]|\\{(schema|table|operation)})++");

    /** @throws IllegalArgumentException with a sentence for the user */
    public AddressTemplate {
        if (!FORM.matcher(text).matches() || !text.equals(text.strip())) {
            throw new IllegalArgumentException("An address is one line with no space at either end, and has braces only"
                    + " in {schema}, {table} and {operation}.");
        }
    }

    public boolean dependsOnOperation() {
        return text.contains(OPERATION);
    }

    /** Names are escaped as in a topic's, so that a broker takes none for a wildcard, a prefix or a level. */
    public String fill(TableName table, String operation) {
        return text.replace("{schema}", Topics.escape(table.schema()))
                .replace("{table}", Topics.escape(table.table()))
                .replace(OPERATION, operation);
    }
}
