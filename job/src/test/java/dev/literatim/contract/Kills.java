package dev.literatim.contract;

import dev.literatim.catalog.Progress;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.schema.RetriableException;
import dev.literatim.testbed.TcpProxy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;

/**
 * Ends the job's attempt in the middle of commits. The next attempt has only the target's record to go by, as after
 * {@code kill -9}. The first change with each kind of operation is killed after its first effect, and the second just
 * before that.
 */
final class Kills implements CommitHook, AutoCloseable {
    private static final Pattern DDL = Pattern.compile("(CREATE|ALTER|DROP|RENAME|TRUNCATE) (?=TABLE|[`\"])");

    private final Optional<TcpProxy> proxy;
    private final boolean runsDdl;
    private final Set<Class<?>> killed = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> killedTwice = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> unfinished = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean rowsWanted = new AtomicBoolean();

    /** Whether the commit under way has been cut off. */
    private volatile boolean struck;

    private volatile boolean rowsStruck;

    Kills(Adapter target) {
        proxy = target.proxy();
        runsDdl = target.rig().target != null;
    }

    /** Kills the next commit of rows alone, when the target has been sent the rows but not their position. */
    void atNextRows() {
        rowsWanted.set(true);
    }

    boolean killedRows() {
        return rowsStruck;
    }

    Set<Class<?>> killed() {
        return killed;
    }

    /** The kinds whose change was cut off part way. A folder commits the others with one rename. */
    Set<Class<?>> leftUnfinished() {
        return unfinished;
    }

    @Override
    public void around(Progress progress, List<SchemaOperation> operations, Commit commit) {
        List<Class<?>> kinds =
                operations.stream().<Class<?>>map(Object::getClass).toList();
        struck = false;
        if (kinds.isEmpty() && rowsWanted.getAndSet(false)) {
            killRows(progress.position().toString(), commit);
        } else if (killed.addAll(kinds)) {
            killChange(kinds, commit, Moment.AFTER_AN_EFFECT);
        } else if (killedTwice.addAll(kinds)) {
            killChange(kinds, commit, Moment.BEFORE_ANY_EFFECT);
        } else {
            commit.make();
        }
    }

    private void killRows(String position, Commit commit) {
        if (proxy.isPresent()) {
            // A search index gets the position in Base64, as the record "head".
            cutting(Pattern.compile(Pattern.quote(position) + "|\"_id\":\"head\""), Moment.BEFORE_ANY_EFFECT, commit);
        } else {
            // A folder and Kafka are sent rows as they come.
            struck = true;
        }
        rowsStruck = struck;
        throw kill();
    }

    private void killChange(List<Class<?>> kinds, Commit commit, Moment moment) {
        if (runsDdl) {
            cutting(DDL, moment, commit);
        } else {
            untilStruck(() -> commit.make(effects -> {
                if (moment == Moment.AFTER_AN_EFFECT) {
                    effects.run();
                }
                struck = true;
                throw kill();
            }));
        }
        if (struck) {
            unfinished.addAll(kinds);
        }
        throw kill();
    }

    /** Makes the commit, and breaks the connection at the answer to each request that matches. */
    private void cutting(Pattern pattern, Moment moment, Commit commit) {
        proxy.orElseThrow().intercept((request, link) -> {
            if (!pattern.matcher(request).find()) {
                return request;
            }
            link.loseAnswer(() -> struck = true);
            return moment == Moment.AFTER_AN_EFFECT ? request : spoiled(request, pattern);
        });
        try {
            untilStruck(commit::make);
        } finally {
            proxy.orElseThrow().intercept((request, link) -> request);
        }
    }

    private void untilStruck(Runnable commit) {
        try {
            commit.run();
        } catch (RetriableException e) {
            if (!struck) {
                throw e;
            }
        }
    }

    /** The request can no longer do its work. Its length stays, since the protocols state that. */
    private static String spoiled(String request, Pattern part) {
        return part.matcher(request)
                .replaceAll(found -> "X".repeat(found.group().length()));
    }

    private static RetriableException kill() {
        return new RetriableException("The test has killed this attempt.", null);
    }

    @Override
    public void close() {
        proxy.ifPresent(TcpProxy::close);
    }

    private enum Moment {
        BEFORE_ANY_EFFECT,
        AFTER_AN_EFFECT
    }
}
