package dev.continuo.worker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypeNameTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "numeric(3,-2)",
                "character varying(9)[]",
                "timestamp(3) without time zone[]",
                "interval year to month",
                "\"bit\"",
                "\"a \"\"b\"\"; c\".\"D\"",
                "public.geometry(Point,4326)"
            })
    void takesWhatFormatTypeWrites(String text) {
        assertThat(TypeName.tryParse(text)).isPresent();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "text; SELECT 1",
                "text, other text",
                "text DEFAULT now()",
                "text)",
                "text--",
                "text/**/",
                "text\n",
                "numeric(1--)",
                "numeric((SELECT 1))",
                "\"a\" \"b\"",
                "\"open",
                "a.b.c"
            })
    void refusesAnythingElse(String text) {
        assertThat(TypeName.tryParse(text)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bigint                      | integer                     | true
            integer                     | bigint                      | false
            bigint[]                    | integer[]                   | true
            bigint[]                    | integer                     | false
            numeric(19,0)               | bigint                      | true
            numeric(19,1)               | bigint                      | false
            numeric(30,-1)              | integer                     | false
            double precision            | bigint                      | false
            double precision            | real                        | true
            real                        | double precision            | false
            numeric                     | numeric(12,2)               | true
            numeric(14,3)               | numeric(12,2)               | true
            numeric(12,3)               | numeric(12,2)               | false
            numeric(20,1)               | numeric(12,2)               | false
            numeric(999,99)             | numeric                     | false
            text                        | uuid                        | true
            character varying(9)        | character varying(5)        | true
            character varying(9)        | text                        | false
            character(9)                | character(5)                | false
            jsonb                       | json                        | false
            timestamp(3) with time zone | timestamp with time zone    | false
            timestamp with time zone    | timestamp(3) with time zone | true
            timestamp without time zone | timestamp with time zone    | false
            interval day                | interval                    | false
            """)
    void holdsOnlyWhatLosesNothing(String destination, String source, boolean holds) {
        assertThat(TypeName.parse(destination, "it").holds(TypeName.parse(source, "it")))
                .isEqualTo(holds);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ' NUMERIC( 10 , 2 ) '          | numeric(10,2)
            Timestamp (3)  WITH time zone  | timestamp(3) with time zone
            INT []                         | int[]
            App."My  Type"                 | app."My  Type"
            text NOT NULL                  |
            text); DROP TABLE t; --        |
            int REFERENCES t               |
            text COLLATE "C"               |
            """)
    void takesAUsersSpellingOfATypeAndNothingMore(String text, String sql) {
        assertThat(TypeName.fromUser(text).map(TypeName::sql).orElse(null)).isEqualTo(sql);
    }
}
