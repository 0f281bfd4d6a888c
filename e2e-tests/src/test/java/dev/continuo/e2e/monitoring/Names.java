package dev.continuo.e2e.monitoring;

import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The metrics and labels that a query names, with the legend or the annotations that show its result. */
record Names(Set<String> metrics, Set<String> labels) {
    private static final Pattern METRIC = Pattern.compile("(\\w+)\\{");
    private static final Pattern LABEL = Pattern.compile("(\\w+)(?:=|!=|=~|!~)\"");
    private static final Pattern LABEL_LIST = Pattern.compile("\\b(?:by|on) \\(([^)]*)\\)");
    private static final Pattern SHOWN_LABEL = Pattern.compile("(?:\\$labels\\.|\\{\\{(?=\\w+}}))(\\w+)");

    /** Every selector of ours has braces, since it names at least its job or its namespace. */
    static Names in(String query, String shown) {
        return new Names(
                found(METRIC, query).collect(Collectors.toCollection(TreeSet::new)),
                Stream.of(
                                found(LABEL, query),
                                found(LABEL_LIST, query).flatMap(Pattern.compile(", *")::splitAsStream),
                                found(SHOWN_LABEL, shown))
                        .flatMap(names -> names)
                        .collect(Collectors.toCollection(TreeSet::new)));
    }

    private static Stream<String> found(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1));
    }
}
