package dev.continuo.worker.image;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.lucene.codecs.CodecUtil;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.NIOFSDirectory;
import org.apache.lucene.store.NoLockFactory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefComparator;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.OfflineSorter;
import org.jspecify.annotations.Nullable;

/** Byte strings that are written to disk in any order, then read back once in their own. */
final class Spool implements AutoCloseable {
    static final int LONGEST_ENTRY = Short.MAX_VALUE;

    private static final int MOST_SORT_MEGABYTES = 24;
    private static final int WANTED_RUNS = 24;
    private static final int MOST_FILES_MERGED = 128;

    private final Path folder;
    private final Directory directory;
    private final IndexOutput output;
    private final OfflineSorter.ByteSequencesWriter writer;
    private OfflineSorter.@Nullable ByteSequencesReader reader;

    Spool(Scratch scratch) throws IOException {
        folder = scratch.newFolder();
        // Not memory-mapped, which would count as the worker's own memory.
        directory = new NIOFSDirectory(folder, NoLockFactory.INSTANCE);
        output = directory.createOutput("unsorted", IOContext.DEFAULT);
        writer = new OfflineSorter.ByteSequencesWriter(output);
    }

    void add(byte[] bytes, int length) throws IOException {
        writer.write(bytes, 0, length);
    }

    void sort() throws IOException {
        int megabytes = sortMegabytes(output.getFilePointer());
        CodecUtil.writeFooter(output);
        writer.close();
        String sorted = new OfflineSorter(
                        directory,
                        "sorted",
                        BytesRefComparator.NATURAL,
                        OfflineSorter.BufferSize.megabytes(megabytes),
                        MOST_FILES_MERGED,
                        -1,
                        null,
                        0)
                .sort(output.getName());
        directory.deleteFile(output.getName());
        reader = new OfflineSorter.ByteSequencesReader(directory.openChecksumInput(sorted, IOContext.READONCE), sorted);
    }

    /**
     * Even a spool that would fit is sorted in runs. Each TRUNCATE sorts its topic's whole history, and a buffer of that size would
     * outlive young collections and take more of the heap each time.
     */
    private static int sortMegabytes(long spooledBytes) {
        return (int) Math.max(1, Math.min(MOST_SORT_MEGABYTES, (spooledBytes >> 20) / WANTED_RUNS));
    }

    /** The next entry, which is valid until the call after; null at the end. */
    @Nullable
    BytesRef next() throws IOException {
        return requireNonNull(reader, "the spool is not sorted yet").next();
    }

    @Override
    public void close() throws IOException {
        IOUtils.closeWhileHandlingException(writer, reader, directory);
        IOUtils.rm(folder);
    }
}
