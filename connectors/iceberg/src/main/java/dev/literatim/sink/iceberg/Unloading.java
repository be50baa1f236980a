package dev.literatim.sink.iceberg;

import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.util.ThreadPools;

/**
 * Lets a cluster unload the classes of a job that has ended. Iceberg's thread pools, their shutdown hooks and the JDBC
 * drivers would keep them for good. The pools cannot be started again, so they end only with the job's class loader.
 * Flink tells a JobManager's code nothing of that, so a thread watches it.
 */
final class Unloading {
    private static final Duration POLL = Duration.ofSeconds(1);

    private static boolean arranged;

    private Unloading() {}

    /** It must come before the first use of Iceberg's pools. */
    static synchronized void arrange() {
        ClassLoader own = Unloading.class.getClassLoader();
        if (arranged || own.equals(ClassLoader.getSystemClassLoader())) {
            return;
        }
        arranged = true;

        Set<Thread> earlier = shutdownHooks();
        List<ExecutorService> pools =
                List.of(ThreadPools.getWorkerPool(), ThreadPools.getDeleteWorkerPool(), ThreadPools.authRefreshPool());
        shutdownHooks().stream()
                .filter(hook -> !earlier.contains(hook) && hook.getName().startsWith("DelayedShutdownHook"))
                .forEach(Runtime.getRuntime()::removeShutdownHook);

        Thread watcher = new Thread(() -> releaseOnceClosed(own, pools), "Literatim Iceberg unloading");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** Empty on a cluster that lacks Flink's usual {@code --add-opens} for {@code java.lang}. */
    private static Set<Thread> shutdownHooks() {
        Set<Thread> hooks = new HashSet<>();
        try {
            Class<?> registry = Class.forName("java.lang.ApplicationShutdownHooks");
            Field field = registry.getDeclaredField("hooks");
            field.setAccessible(true);
            synchronized (registry) {
                if (field.get(null) instanceof Map<?, ?> registered) {
                    registered.keySet().forEach(hook -> hooks.add((Thread) hook));
                }
            }
            return hooks;
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            return Set.of();
        }
    }

    /** A closed loader finds none of its files. */
    private static void releaseOnceClosed(ClassLoader own, List<ExecutorService> pools) {
        while (own.getResource(Unloading.class.getName().replace('.', '/') + ".class") != null) {
            LockSupport.parkNanos(POLL.toNanos());
        }

        pools.forEach(ExecutorService::shutdownNow);
        for (Driver driver : DriverManager.drivers().toList()) {
            if (own.equals(driver.getClass().getClassLoader())) {
                try {
                    DriverManager.deregisterDriver(driver);
                } catch (SQLException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
    }
}
