package dev.transientretry.storefront.demo;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** Only one process can use the demo's database, which is a file. */
public final class OneCopy {

    /** Held until the process ends. */
    private static @Nullable FileLock lock;

    private OneCopy() {}

    /** False if another copy is running. */
    public static synchronized boolean claim() throws IOException {
        lock = FileChannel.open(
                        Files.createDirectories(Path.of("target")).resolve("demo.lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE)
                .tryLock();
        return lock != null;
    }
}
