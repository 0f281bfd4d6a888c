package dev.continuo.worker.mysql.sink;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Gathers rows into statements of a bounded size, and runs each when it is full. */
final class ManyRows {
    /** Larger statements are no faster, and the server holds each one parsed. */
    private static final int FULL_BYTES = 768 << 10;

    /** @param mostRows in one statement */
    record Form(String head, String separator, String tail, int mostRows) {}

    private final Link link;
    private final Form form;
    private final long fullBytes;
    private @Nullable SqlText text;
    private int rows;

    ManyRows(Link link, Form form) {
        this.link = link;
        this.form = form;
        fullBytes = Math.min(FULL_BYTES, link.packetBytes() / 4);
    }

    /** Answers where to write the row. A large one has a statement to itself. */
    SqlText next(int rowBytes) throws SQLException {
        if (text != null && (rows == form.mostRows() || text.mostBytes() + rowBytes > fullBytes)) {
            flush();
        }
        text = text == null ? new SqlText().add(form.head()) : text.add(form.separator());
        rows++;
        return text;
    }

    void flush() throws SQLException {
        SqlText full = text;
        text = null;
        rows = 0;
        if (full != null) {
            full.add(form.tail()).run(link);
        }
    }
}
