package dev.continuo.operator.page;

import dev.continuo.operator.page.History.Point;
import dev.continuo.operator.status.Figures;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;

/** One figure over time, from zero to its peak. The line breaks where the figure is unknown. */
record Sparkline(String label, Function<Point, @Nullable Number> figure, DoubleFunction<String> format) {
    static final Sparkline LAG =
            new Sparkline("Lag", Point::lagSeconds, seconds -> String.valueOf(Figures.duration((long) seconds)));
    static final Sparkline RATE = new Sparkline(
            "Rate",
            Point::perSecond,
            rate -> String.format(Locale.ROOT, rate > 0 && rate < 10 ? "%.1f/s" : "%,.0f/s", rate));

    private static final int WIDTH = 200;
    private static final int HEIGHT = 40;

    void draw(Element parent, List<Point> points, Instant now) {
        Number latest = points.isEmpty() ? null : figure.apply(points.get(points.size() - 1));
        double peak = points.stream()
                .map(figure)
                .filter(Objects::nonNull)
                .mapToDouble(Number::doubleValue)
                .max()
                .orElse(0);
        Duration span = points.isEmpty()
                ? Duration.ZERO
                : Duration.between(points.get(0).at(), now);
        String range = "peak " + format.apply(peak) + " in " + Figures.duration(span.toSeconds());

        Element box = parent.appendElement("figure");
        box.appendElement("figcaption")
                .text(label + " ")
                .appendElement("b")
                .text(latest == null ? "unknown" : format.apply(latest.doubleValue()));
        box.appendElement("svg")
                .attr("viewbox", "0 -2 " + WIDTH + " " + (HEIGHT + 4))
                .attr("preserveaspectratio", "none")
                .attr("role", "img")
                .attr("aria-label", label + ", " + range)
                .appendElement("path")
                .attr("d", path(points, span, peak));
        box.appendElement("small").text(range);
    }

    private String path(List<Point> points, Duration span, double peak) {
        StringBuilder path = new StringBuilder();
        boolean drawing = false;
        for (Point point : points) {
            Number value = figure.apply(point);
            if (value != null) {
                double x = (double) WIDTH
                        * Duration.between(points.get(0).at(), point.at()).toMillis()
                        / Math.max(1, span.toMillis());
                double y = HEIGHT * (1 - (peak == 0 ? 0 : value.doubleValue() / peak));
                path.append(String.format(Locale.ROOT, drawing ? "L%.1f %.1f" : "M%.1f %.1fh0", x, y));
            }
            drawing = value != null;
        }
        return path.toString();
    }
}
