package dev.continuo.worker.mongodb;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.Resend;
import java.util.Optional;
import org.bson.BSONException;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.DecoderContext;
import org.bson.json.JsonParseException;
import org.bson.json.JsonReader;

/** A user's query on a collection, in Extended JSON. It goes to the server as a document, never as text. */
final class Filters {
    private static final long MANY_DOCUMENTS = 100_000;

    private Filters() {}

    static BsonDocument parse(TableName table, String filter) {
        try (JsonReader reader = new JsonReader(filter)) {
            BsonDocument query = new BsonDocumentCodec()
                    .decode(reader, DecoderContext.builder().build());
            if (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
                throw invalid(table, "has more after its closing brace");
            }
            return query;
        } catch (JsonParseException | BSONException | IllegalArgumentException e) {
            throw invalid(table, "is no query in Extended JSON, such as {\"status\": \"paid\"}: " + e.getMessage());
        }
    }

    /** Has the server plan it, and answers with a warning about its cost. */
    static Optional<String> check(Catalog catalog, TableName table, String filter) throws InterruptedException {
        BsonDocument find =
                new BsonDocument("find", new BsonString(table.table())).append("filter", parse(table, filter));
        BsonDocument plan;
        try {
            plan = catalog.member()
                    .run(
                            catalog.database(),
                            new BsonDocument("explain", find).append("verbosity", new BsonString("queryPlanner")))
                    .getDocument("queryPlanner")
                    .getDocument("winningPlan");
        } catch (Member.Refused e) {
            throw e.steppedDown ? e : invalid(table, "was refused: " + e.said);
        }
        return plan.toJson().contains("\"stage\": \"COLLSCAN\"") && catalog.estimate(table) >= MANY_DOCUMENTS
                ? Optional.of("No index serves the filter of " + table + ", so the whole collection is read.")
                : Optional.empty();
    }

    static ProblemException invalid(TableName table, String why) {
        return Resend.invalidFilter(table, why.replaceFirst("\\.$", "") + ".");
    }
}
