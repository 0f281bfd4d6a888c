package dev.continuo.e2e.soak;

import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Random;

/** What each writer does in a transaction. No two share a key, and the tables do not grow. */
interface Workload {
    List<Workload> ALL = List.of(
            (work, random) -> trade(work, random, 0),
            (work, random) -> trade(work, random, 1),
            Workload::edit,
            Workload::maintain);

    void fill(Work work, Random random) throws SQLException;

    private static void trade(Work work, Random random, int half) throws SQLException {
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            long id = idIn(Table.items, half, random);
            switch (random.nextInt(8)) {
                case 0 -> work.delete(Table.items, id, id);
                case 1 -> work.changeKey(Table.items, id, idIn(Table.items, half, random));
                case 2 -> work.put(Table.accounts, idIn(Table.accounts, half, random));
                default -> work.put(Table.items, id);
            }
        }
    }

    private static long idIn(Table table, int half, Random random) {
        return 1L + half + 2L * random.nextInt(table.rows / 2);
    }

    private static void edit(Work work, Random random) throws SQLException {
        int documents = 20;
        long id = random.nextInt(documents);
        switch (random.nextInt(12)) {
            case 0 -> work.delete(Table.documents, id, id);
            case 1 -> work.changeKey(Table.documents, id, random.nextInt(documents));
            case 2, 3 -> {
                // Random bytes do not compress, so PostgreSQL keeps them out of line.
                byte[] body = new byte[random.nextInt(40) == 0 ? 800_000 : 8000];
                random.nextBytes(body);
                work.putBody(id, Base64.getEncoder().encodeToString(body));
            }
            case 4, 5, 6 -> work.update(Table.documents, id, id);
            default -> work.put(Table.shapes, 1 + random.nextInt(Table.shapes.rows));
        }
    }

    private static void maintain(Work work, Random random) throws SQLException {
        int keys = 1000;
        int draw = random.nextInt(200);
        long id = 1L + random.nextInt(keys);
        if (draw < 2) {
            work.truncate(Table.batches);
        } else if (draw < 4) {
            reshape(work, random);
        } else if (draw < 9) {
            int count = 200 + random.nextInt(300);
            work.delete(Table.batches, id, id + count - 1);
            work.load(Table.batches, id, count);
        } else {
            work.put(Table.batches, id);
        }
    }

    private static void reshape(Work work, Random random) throws SQLException {
        List<String> added = work.columns(Table.shapes).stream()
                .filter(name -> name.startsWith("c_"))
                .toList();
        int number = random.nextInt(Integer.MAX_VALUE);
        boolean rename = random.nextBoolean();
        if (added.size() < 2) {
            work.alter(Table.shapes, "ADD COLUMN c_" + number + " bigint DEFAULT " + number);
        } else if (rename) {
            work.alter(Table.shapes, "RENAME COLUMN " + added.get(0) + " TO c_" + number);
        } else {
            work.alter(Table.shapes, "DROP COLUMN " + added.get(0));
        }
    }
}
