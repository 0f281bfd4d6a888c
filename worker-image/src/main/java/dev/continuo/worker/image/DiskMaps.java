package dev.continuo.worker.image;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.lucene.util.IOUtils;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.StringDataType;
import org.jspecify.annotations.Nullable;

/** Sorted maps of any size, which last until this is closed. */
public final class DiskMaps implements AutoCloseable {
    private static final int CACHE_MEGABYTES = 16;
    private static final int UNWRITTEN_KILOBYTES = 1024;

    private final Path folder;
    private final MVStore store;

    public DiskMaps(Scratch scratch) throws IOException {
        folder = scratch.newFolder();
        store = new MVStore.Builder()
                .fileName(folder.resolve("maps").toString())
                .cacheSize(CACHE_MEGABYTES)
                .autoCommitBufferSize(UNWRITTEN_KILOBYTES)
                .open();
    }

    /** One of the maps. */
    public static final class Table {
        private final MVMap<String, byte[]> map;

        private Table(MVMap<String, byte[]> map) {
            this.map = map;
        }

        public void put(String key, byte[] value) {
            map.put(key, value);
        }

        public byte @Nullable [] get(String key) {
            return map.get(key);
        }

        public boolean has(String key) {
            return map.containsKey(key);
        }

        /** Each is looked up anew, since a cursor fails once the store has moved the pages under it. */
        public Iterable<String> keys() {
            return () -> Stream.iterate(map.firstKey(), Objects::nonNull, map::higherKey)
                    .iterator();
        }
    }

    public Table open(String name) {
        return new Table(store.openMap(
                name,
                new MVMap.Builder<String, byte[]>()
                        .keyType(StringDataType.INSTANCE)
                        .valueType(ByteArrayDataType.INSTANCE)));
    }

    @Override
    public void close() throws IOException {
        store.closeImmediately();
        IOUtils.rm(folder);
    }
}
