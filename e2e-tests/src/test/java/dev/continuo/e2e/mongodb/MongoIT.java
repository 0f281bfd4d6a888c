package dev.continuo.e2e.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Updates;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.source.Events;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** What is MongoDB's own, through one source and one PostgreSQL sink. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MongoIT {
    private static final String EVERY_TYPE = """
            "z":"first","int":{"$numberInt":"1"},"long":{"$numberLong":"9007199254740993"},\
            "double":{"$numberDouble":"1.0"},"zero":{"$numberDouble":"-0.0"},"nan":{"$numberDouble":"NaN"},\
            "infinity":{"$numberDouble":"-Infinity"},"decimal":{"$numberDecimal":"1.2300"},\
            "text":"é😀\\u0000\\n\\"\\\\","empty":"","null":null,"flag":true,\
            "oid":{"$oid":"65a000000000000000000001"},"date":{"$date":{"$numberLong":"-99999999999999"}},\
            "binary":{"$binary":{"base64":"AP9c","subType":"80"}},\
            "uuid":{"$binary":{"base64":"AAECAwQFBgcICQoLDA0ODw==","subType":"04"}},\
            "timestamp":{"$timestamp":{"t":4000000000,"i":7}},\
            "regex":{"$regularExpression":{"pattern":"^a.*","options":"im"}},"code":{"$code":"f()"},\
            "scoped":{"$code":"x","$scope":{"x":{"$numberInt":"1"}}},"symbol":{"$symbol":"s"},\
            "pointer":{"$dbPointer":{"$ref":"a.b","$id":{"$oid":"65a000000000000000000002"}}},\
            "undefined":{"$undefined":true},"min":{"$minKey":1},"max":{"$maxKey":1},\
            "nested":{"a.b":[[],{},[null,{"$numberLong":"1"}]]}""";

    private MongoSet set;
    private Pipeline pipeline;
    private WorkerProcess source;
    private WorkerProcess sink;

    @BeforeAll
    void start() {
        set = new MongoSet(1, 40);
        shop().runCommand(Document.parse("{create: 'imaged', changeStreamPreAndPostImages: {enabled: true}}"));
        shop().runCommand(Document.parse("{create: 'capped', capped: true, size: 100000, max: 2}"));
        shop().createCollection("moved");
        collection("plain").insertOne(BsonDocument.parse("{_id: 'read', " + EVERY_TYPE + "}"));
        pipeline = new Pipeline()
                .database(set.source("shop"))
                .watchful()
                .capture("shop.plain", "shop.imaged", "shop.capped", "shop.moved");
        source = pipeline.startSource();
        sink = pipeline.startSink();
        source.awaitState(State.Streaming);
    }

    @AfterAll
    void stop() {
        pipeline.close();
        set.close();
    }

    @Test
    @Order(1)
    void everyTypeReachesTheSinkWithOneTextByReadAndByStream() {
        collection("plain").insertOne(BsonDocument.parse("{_id: 'inserted', " + EVERY_TYPE + "}"));
        for (String name : List.of("plain", "imaged")) {
            collection(name).insertOne(BsonDocument.parse("{_id: 'updated', " + EVERY_TYPE + ", extra: 1}"));
            collection(name).updateOne(id("'updated'"), Updates.unset("extra"));
        }
        awaitSink("plain");
        awaitSink("imaged");

        assertThat(landed("plain")).containsOnlyKeys("\"read\"", "\"inserted\"", "\"updated\"");
        for (String name : List.of("plain", "imaged")) {
            assertThat(landed(name))
                    .allSatisfy((key, text) -> assertThat(text).isEqualTo("{\"_id\":" + key + "," + EVERY_TYPE + "}"));
        }
        assertThat(pipeline.destination().strings("SELECT pg_typeof(document)::text FROM shop.imaged"))
                .containsExactly("json");
    }

    @Test
    @Order(2)
    void keysStayApartAndOneNumberIsOneKey() {
        for (String key : List.of(
                "1", "'1'", "{$oid: '65a000000000000000000001'}", "{a: 1, b: 2}", "{b: 2, a: 1}", "null", "2.5")) {
            collection("plain").insertOne(id(key));
        }
        collection("plain").replaceOne(id("1"), BsonDocument.parse("{_id: {$numberLong: '1'}, replaced: true}"));
        collection("plain").deleteOne(id("{a: 1, b: 2}"));
        IntStream.range(0, 4).forEach(i -> collection("capped").insertOne(id("" + i)));

        awaitSink("plain");
        awaitSink("capped");
        assertThat(landed("plain"))
                .containsKeys("1", "\"1\"", "{\"b\":2,\"a\":1}", "null", "2.5")
                .hasSize(9);
        assertThat(landed("capped")).containsOnlyKeys("2", "3");
    }

    @Test
    @Order(3)
    void onlyPostImagesGiveEachChangeItsOwnVersionAndStatusSaysSo() {
        Map<String, Integer> before = Map.of(
                "plain", events("plain").size(), "imaged", events("imaged").size());
        set.inTransaction(session -> before.keySet().forEach(name -> {
            collection(name).insertOne(session, BsonDocument.parse("{_id: 'counter', n: 0}"));
            collection(name).updateOne(session, id("'counter'"), Updates.inc("n", 1));
            collection(name).updateOne(session, id("'counter'"), Updates.inc("n", 1));
        }));

        Map<String, List<Integer>> expected = Map.of("imaged", List.of(0, 1, 2), "plain", List.of(0, 2, 2));
        expected.forEach((name, versions) -> assertThat(
                        Events.await(pipeline, "shop." + name, before.get(name) + 3).stream()
                                .skip(before.get(name))
                                .map(event -> Document.parse(
                                                event.after().get("document").asText())
                                        .getInteger("n")))
                .isEqualTo(versions));
        assertThat(source.status().source().warnings())
                .singleElement()
                .asString()
                .contains("shop.capped (and 2 more) has no post-images", "changeStreamPreAndPostImages");
    }

    @Test
    @Order(4)
    void aBackfillTakesAFilterInExtendedJson() {
        int before = events("plain").size();
        source.request(Asks.resendOf(
                "some",
                "shop.plain",
                "{\"oid\": {\"$oid\": \"65a000000000000000000001\"}, \"_id\": {\"$ne\": \"read\"}}"));
        source.awaitOutcome("some", Outcome.Phase.Complete);
        assertThat(events("plain").stream().skip(before))
                .extracting(Events.Event::op, event -> event.after().get("_id").asText())
                .containsExactlyInAnyOrder(tuple("r", "\"inserted\""), tuple("r", "\"updated\""));

        source.request(Asks.resendOf("bad", "shop.plain", "{\"n\": {\"$nope\": 1}}"));
        assertThat(source.awaitOutcome(
                                "bad", "refused", outcome -> outcome.reason().equals("FilterInvalid"))
                        .message())
                .contains("shop.plain", "$nope");
        assertThat(Asks.verify(source, "same text", false).reason()).isEqualTo("Equal");
    }

    @Test
    @Order(5)
    void aCollectionThatIsRenamedAndBackIsAGapOfItsOwn() {
        source.freeze();
        collection("moved").renameCollection(new MongoNamespace("shop.away"));
        collection("away").insertOne(id("'unseen'"));
        collection("away").renameCollection(new MongoNamespace("shop.moved"));
        source.thaw();
        assertThat(source.awaitProblem("TableChanged").message()).contains("shop.moved");
        collection("plain").insertOne(id("'meanwhile'"));
        awaitSink("plain");

        Asks.repair(source, "renamed");
        awaitSink("moved");
        assertThat(landed("moved")).containsOnlyKeys("\"unseen\"");
    }

    @Test
    @Order(6)
    void aStringThatIsNotUtf8IsNamedAndNeverAltered() {
        RawBsonDocument bad = RawBsonDocument.parse("{_id: 'bad', text: 'ab'}");
        byte[] bytes = new byte[bad.getByteBuffer().remaining()];
        bad.getByteBuffer().get(bytes);
        bytes[bytes.length - 3] = (byte) 0xff;
        shop().getCollection("moved", RawBsonDocument.class).insertOne(new RawBsonDocument(bytes));
        assertThat(source.awaitProblem("TableChanged").message())
                .contains("column document of shop.moved", "UTF-8", "\"bad\"");

        collection("moved").replaceOne(id("'bad'"), BsonDocument.parse("{text: 'a\\ufffd'}"));
        Asks.repair(source, "corrected");
        awaitSink("moved");
    }

    @Test
    @Order(7)
    void aDroppedDatabaseIsAGapAndTheStreamGoesOn() {
        shop().drop();
        assertThat(source.awaitProblem("TableChanged").message()).contains("dropped");
        shop().runCommand(Document.parse("{create: 'imaged', changeStreamPreAndPostImages: {enabled: true}}"));
        List<String> names = List.of("plain", "imaged", "capped", "moved");
        names.forEach(name -> collection(name).insertOne(id("'anew'")));
        source.await(
                "a gap for each",
                status -> status.source().gaps().stream()
                                .flatMap(gap -> gap.unrepaired().stream())
                                .distinct()
                                .count()
                        == 4);

        Asks.repair(source, "dropped");
        names.forEach(this::awaitSink);
        Asks.awaitRepaired(source);
    }

    @Test
    @Order(8)
    void aRewrittenFieldOfTenMegabytesArrives() {
        for (String name : List.of("plain", "imaged")) {
            collection(name).insertOne(id("'huge'").append("text", new BsonString("a".repeat(10_000_000))));
            awaitHuge(name, 'a');
            collection(name).updateOne(id("'huge'"), Updates.set("text", "b".repeat(10_000_000)));
            collection(name).insertOne(id("'small'"));
            awaitHuge(name, 'b');
            pipeline.destination().await("SELECT count(*) = 1 FROM shop." + name + " WHERE _id = '\"small\"'");
        }
    }

    @Test
    @Order(9)
    void aQuietCollectionsTokenOutlivesTheOplog() {
        List<Gap> gaps = source.status().source().gaps();
        set.rollOplog(8, () -> {
            BsonTimestamp end = set.oplogEnd(-1);
            source.await("the position to reach " + end, status -> {
                String[] position = status.source().position().split("/", 2);
                return new BsonTimestamp(
                                        (int) Instant.parse(position[0]).getEpochSecond(),
                                        Integer.parseInt(position[1]))
                                .compareTo(end)
                        >= 0;
            });
        });
        assertThat(Asks.awaitCheck(source, WorkerStatus.Source::retentionHealthy, "OplogShort")
                        .holds())
                .isFalse();

        set.primary().kill();
        source.awaitProblem("DatabaseUnreachable");
        set.startPrimary();
        collection("moved").insertOne(id("'later'"));
        awaitSink("moved");
        assertThat(source.awaitState(State.Streaming).source().gaps()).isEqualTo(gaps);
    }

    private void awaitHuge(String name, char letter) {
        pipeline.destination()
                .await(
                        "SELECT count(*) = 1 FROM shop." + name
                                + " WHERE _id = '\"huge\"' AND document->>'text' = repeat(?, 10000000)",
                        "" + letter);
    }

    /** Until the sink's JSON, as the driver parses it, is byte for byte the collection's documents. */
    private void awaitSink(String name) {
        List<String> documents = new ArrayList<>();
        shop().getCollection(name, RawBsonDocument.class).find().forEach(document -> documents.add(hex(document)));
        Wait.until(
                "the sink to have " + name,
                Wait.DEADLINE,
                () -> pipeline.destination()
                                .string("SELECT to_regclass(?) IS NOT NULL", "shop." + name)
                                .equals("t")
                        && landed(name).values().stream()
                                .map(text -> hex(RawBsonDocument.parse(text)))
                                .sorted()
                                .toList()
                                .equals(documents.stream().sorted().toList()),
                () -> source.describe() + "\n" + sink.describe());
    }

    private static String hex(RawBsonDocument document) {
        byte[] bytes = new byte[document.getByteBuffer().remaining()];
        document.getByteBuffer().get(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    private Map<String, String> landed(String name) {
        Map<String, String> rows = new TreeMap<>();
        pipeline.destination()
                .rows("SELECT _id, document FROM shop." + name, row -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(row -> rows.put(row.getKey(), row.getValue()));
        return rows;
    }

    private List<Events.Event> events(String name) {
        return Events.of(pipeline, "shop." + name);
    }

    private MongoDatabase shop() {
        return set.database("shop");
    }

    private MongoCollection<BsonDocument> collection(String name) {
        return shop().getCollection(name, BsonDocument.class);
    }

    private static BsonDocument id(String json) {
        return BsonDocument.parse("{_id: " + json + "}");
    }
}
