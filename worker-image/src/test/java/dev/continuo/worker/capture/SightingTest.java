package dev.continuo.worker.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.capture.Lineage.Known;
import dev.continuo.worker.capture.Lineage.Load;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SightingTest {
    private static final String MASK = "'maskColumns':{'mail':'Null'}";
    private static final Form KEYLESS = new Form(Samples.FORM.columns(), List.of());
    private static final Sighting PLAIN = sighting("", Samples.FORM);
    private static final Known KNOWN = PLAIN.admitted(null, true, false).loaded(Load.Done);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            a keyed table                     | ""                          | true  | true  |
            no key                            | ""                          | false | true  | PrimaryKeyMissing
            no key, but append-only           | 'appendOnly':true           | false | true  |
            no key, but a chosen one          | 'key':['mail']              | false | true  |
            a chosen key that is not there    | 'key':['nope']              | true  | false | ColumnMissing
            a misspelt rule                   | 'excludeColumns':['Mail']   | true  | true  | ColumnMissing
            the same rule from a pattern      | 'excludeColumns':['Mail']   | true  | false |
            a key that is left out            | 'includeColumns':['name']   | true  | true  | KeyUnusable
            a key that is null                | 'maskColumns':{'id':'Null'} | true  | true  | KeyUnusable
            a key that is hashed              | 'maskColumns':{'id':'Hash'} | true  | true  |
            """)
    void refuses(String name, String rules, boolean keyed, boolean named, String reason) {
        assertThat(sighting(rules, keyed ? Samples.FORM : KEYLESS)
                        .refusal(named)
                        .map(Problem::reason))
                .isEqualTo(Optional.ofNullable(reason));
    }

    @Test
    void aChangeThatNoEventShowsIsNamed() {
        assertThat(PLAIN.changeSince(KNOWN)).isEmpty();
        assertThat(sighting("", Samples.form("id", "added")).changeSince(KNOWN)).isEmpty();
        assertThat(sighting("'key':['mail']", Samples.FORM).changeSince(KNOWN)).contains("has another key");
        assertThat(found(new Database.Table(Samples.FORM, "2", null)).changeSince(KNOWN))
                .contains("was dropped and made again");
        assertThat(found(new Database.Table(Samples.FORM, "1", Problem.blocked("Unsafe", "No.")))
                        .changeSince(KNOWN))
                .contains("can no longer be captured safely");
    }

    @Test
    void anotherKeyIsRepairedOnlyOntoAnEmptyTopic() {
        Sighting rekeyed = sighting("'key':['mail']", Samples.FORM);
        assertThat(rekeyed.obstacle(KNOWN, false)).get().asString().contains("[id]");
        assertThat(rekeyed.obstacle(KNOWN, true)).isEmpty();
        assertThat(sighting("", KEYLESS).obstacle(KNOWN, true)).get().asString().contains("no primary key");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            nothing has changed  | ""                          | id name mail      | true  | ""
            a column was added   | ""                          | id name mail more | false | ""
            other operations     | 'operations':['Insert']     | id name mail      | false | ""
            a mask was added     | 'maskColumns':{'mail':'Null'} | id name mail    | false | mixed
            """)
    void aKnownTableIsComparedWhereItsTopicMayDiffer(
            String name, String rules, String columns, boolean whole, String columnRules) {
        Sighting now = sighting(rules, Samples.form(columns.split(" ", -1)));
        Known admitted = now.admitted(KNOWN, false, false);
        assertThat(admitted.layout()).isEqualTo(whole ? now.layout() : "");
        assertThat(admitted.columnRules()).isEqualTo(columnRules);
        assertThat(admitted.load()).isEqualTo(Load.Done);
    }

    @Test
    void aMaskThatCameAndWentStillHasTheTopicRewritten() {
        Known masked = sighting(MASK, Samples.FORM).admitted(KNOWN, false, false);
        assertThat(PLAIN.admitted(masked, false, false).columnRules()).isEqualTo("mixed");
    }

    @Test
    void aNewTableTrustsOnlyAnEmptyTopic() {
        Sighting masked = sighting(MASK, Samples.FORM);
        assertThat(masked.admitted(null, true, false))
                .extracting(Known::load, Known::layout, Known::columnRules)
                .containsExactly(Load.Due, masked.layout(), masked.columnRules());
        assertThat(masked.admitted(null, false, true))
                .extracting(Known::load, Known::layout, Known::columnRules)
                .containsExactly(Load.Skipped, "", "");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a column was added             | id name mail more | false
            the hidden one was dropped     | id name           | false
            another one was renamed        | id title mail     | false
            the hidden one may be renamed  | id name address   | true
            """)
    void aHiddenColumnDoesNotEscapeByARename(String name, String columns, boolean refused) {
        Sighting masked = sighting(MASK, Samples.FORM);
        Lineage.Ruled ruled = masked.admitted(null, true, false).ruled();
        assertThat(HiddenColumns.replaced(masked.entry(), ruled, Samples.form(columns.split(" ", -1)))
                        .isPresent())
                .isEqualTo(refused);
    }

    @Test
    void anIncludedColumnThatComesIsNotTakenForOneThatNoRuleNames() {
        Sighting included = sighting("'includeColumns':['id','note']", Samples.FORM);
        Lineage.Ruled ruled = included.admitted(null, true, false).ruled();
        assertThat(HiddenColumns.replaced(included.entry(), ruled, Samples.form("id", "name", "note")))
                .isEmpty();
    }

    private static Sighting sighting(String rules, Form form) {
        return Sighting.of(Samples.table(rules), new Database.Table(form, "1", null), null);
    }

    private static Sighting found(Database.Table table) {
        return Sighting.of(Samples.table(""), table, null);
    }
}
