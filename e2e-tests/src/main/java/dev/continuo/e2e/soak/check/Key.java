package dev.continuo.e2e.soak.check;

/** Names a row. */
public record Key(String table, long id) {
    @Override
    public String toString() {
        return table + "/" + id;
    }
}
