package dev.continuo.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdoptionTest {
    private static String offsets(String fields) {
        return "{\"offsets\": [\n{\"partition\": {\"server\": \"shop\"},\n\"offset\": {" + fields + "}}]}";
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # offset                                                                      | lsn | xid | streamed | in snapshot
            "lsn": 30, "lsn_proc": 20, "lsn_commit": 40, "txId": 7, "messageType": "UPDATE" | 40 | 7 | true  | false
            "lsn": 30, "lsn_proc": 20, "txId": 7, "messageType": "INSERT"                 | 20  | 7   | true     | false
            "lsn": 30, "lsn_commit": null, "txId": null, "messageType": "MESSAGE"         | 30  |     | false    | false
            "lsn": 30, "txId": 4294967303, "snapshot": "INITIAL", "snapshot_completed": true | 30 | 7 | false    | false
            "lsn": 30, "snapshot": "INITIAL", "snapshot_completed": false                 | 30  |     | false    | true
            "lsn": 30, "lsn_commit": 20, "snapshot": "BLOCKING"                           | 20  |     | false    | true
            "lsn": 30, "snapshot": true, "last_snapshot_record": false                    | 30  |     | false    | true
            "lsn": 30, "snapshot": true, "last_snapshot_record": true                     | 30  |     | false    | false
            "lsn": 30, "incremental_snapshot_collections": "[]"                           | 30  |     | false    | true
            "lsn": 30, "snapshot": "INCREMENTAL"                                          | 30  |     | false    | false
            """)
    void readsAnOffset(String fields, long lsn, Long xid, boolean streamed, boolean inSnapshot) {
        assertThat(Adoption.of(offsets(fields), "shop"))
                .isEqualTo(new Adoption(new Adoption.Offset(lsn, xid, streamed, inSnapshot), null));
    }

    @Test
    void aPasteMayHaveAnyWhitespace() {
        String clean = offsets("\"lsn\": 30");
        assertThat(Adoption.of("\uFEFF \t" + clean.replace("\n", "\r\n\u00A0\u00A0") + "\r\n", "shop")
                        .offset())
                .isNotNull()
                .isEqualTo(Adoption.of(clean, "shop").offset());
        assertThat(Adoption.of(" \r\n", "shop")).isEqualTo(Adoption.WITHOUT_OFFSETS);
    }

    @Test
    void anEarlierPrefixIsPassedOver() {
        String both = offsets("\"lsn\": 30")
                .replace("[", "[{\"partition\": {\"server\": \"old\"}, \"offset\": {\"lsn\": 1}},");
        assertThat(Adoption.of(both, "shop").offset().lsn()).isEqualTo(30);
        assertThat(Adoption.of(both.replace("old", "shop"), "shop").fault()).contains("several entries");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"offsets": [                                                                   | not one JSON document
            {"offsets": []} {"offsets": []}                                                 | not one JSON document
            database.password=hunter2                                                       | not one JSON document
            {"database.password": "hunter2"}                                                | no list named offsets
            {"offsets": []}                                                                 | are empty
            {"offsets": [{"partition": {"server": "shop"}, "offset": null}]}                | are empty
            {"offsets": [{"partition": {"server": "crm"}, "offset": {"lsn": 1}}]}           | topic prefix crm
            {"offsets": [{"partition": {"kafka_topic": "a"}, "offset": {"kafka_offset": 1}}]} | a sink's
            {"offsets": [{"partition": {"server": "shop"}, "offset": {"gtids": "a:1"}}]}    | no lsn
            {"offsets": [{"partition": {"server": "shop"}, "offset": {"lsn": 2.4e7}}]}      | no positive whole number
            {"offsets": [{"partition": {"server": "shop"}, "offset": {"lsn": "0/1A"}}]}     | no positive whole number
            {"offsets": [{"partition": {"server": "shop"}, "offset": {"lsn": 1, "lsn": 2}}]} | not one JSON document
            """)
    void namesAFaultAndQuotesNoSecret(String text, String complaint) {
        Adoption adoption = Adoption.of(text, "shop");
        assertThat(adoption.offset()).isNull();
        assertThat(adoption.fault()).contains(complaint).doesNotContain("hunter2");
    }
}
