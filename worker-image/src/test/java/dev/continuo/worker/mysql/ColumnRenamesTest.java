package dev.continuo.worker.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.MySqlSource.Flavor;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnRenamesTest {
    private static final Place START =
            new Place(Gtids.parse(Flavor.MariaDb, ""), "1", new Log.Offset("binlog.000001", 4), 0, 0, Map.of());

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a swap of tables  | ALTER TABLE s CHANGE a b int; RENAME TABLE t TO o, s TO t          | t a b
            by ALTER          | ALTER TABLE s RENAME COLUMN a TO b, RENAME TO t                    | t a b
            in two steps      | ALTER TABLE s CHANGE a x int; ALTER TABLE s CHANGE X b int         | s a b
            a swap of columns | ALTER TABLE s CHANGE a b int, CHANGE b a int                       | s a b, s b a
            there and back    | ALTER TABLE s CHANGE a b int; ALTER TABLE s CHANGE b a int         | ''
            only a new type   | ALTER TABLE s CHANGE a a text                                      | ''
            a dropped shadow  | ALTER TABLE s CHANGE a b int; DROP TABLE s; RENAME TABLE s TO t    | ''
            """)
    void follows(String name, String statements, String expected) {
        assertThat(ColumnRenames.at(after(START, statements)).all().stream()
                        .map(rename -> rename.table().table() + " " + rename.from() + " " + rename.to())
                        .collect(Collectors.joining(", ")))
                .isEqualTo(expected);
    }

    @Test
    void keepsTheLatest() {
        Place place = START;
        for (int i = 0; i <= ColumnRenames.MOST_KEPT; i++) {
            place = after(place, "ALTER TABLE s" + i + " CHANGE a b int");
        }
        assertThat(ColumnRenames.at(place).all())
                .extracting(rename -> rename.table().table())
                .hasSize(ColumnRenames.MOST_KEPT)
                .doesNotContain("s0");
    }

    private static Place after(Place from, String statements) {
        Place place = from;
        for (String sql : statements.split("; ", -1)) {
            place = ColumnRenames.at(place)
                    .after(QueryReader.read(sql, "shop", false), sql)
                    .carriedBy(place);
        }
        return place;
    }
}
