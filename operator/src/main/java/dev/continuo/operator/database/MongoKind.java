package dev.continuo.operator.database;

import dev.continuo.api.SourceMongo;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.MongoSource;
import dev.continuo.protocol.SourceDatabase;

/** MongoDB, whose collections are the tables. */
record MongoKind(SourceMongo endpoint) implements SourceKind {
    @Override
    public String title() {
        return "MongoDB";
    }

    @Override
    public SourceDatabase database(DatabaseAccess access) {
        return new MongoSource(access.endpoint(), endpoint.database(), endpoint.authSource());
    }

    @Override
    public TableNames tableNames() {
        return TableNames.in(endpoint.database());
    }

    @Override
    public String onlySchema() {
        return endpoint.database();
    }
}
