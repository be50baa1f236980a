package dev.literatim.capture;

import dev.literatim.config.Endpoint;
import dev.literatim.config.StartupOptions;
import dev.literatim.encode.Format;
import dev.literatim.follow.Policy;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Generator;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the source is read.
 *
 * @param flags the options that decide what the target holds, which are recorded there
 * @param source its kind, with the options of that kind
 * @param standIn the job runs for another command, and gives way to the pipeline's own
 * @param literalLabels take a question mark in an ENUM or SET label as it stands when it cannot be checked
 * @param trustsFilters the user says that no session runs DDL on the pipeline's tables from a database that the binlog
 *     leaves out
 */
public record SourceSettings(
        Endpoint server,
        Policy policy,
        OnPurge onPurge,
        StartupOptions startup,
        boolean literalLabels,
        boolean trustsFilters,
        Map<String, String> flags,
        boolean standIn,
        Source source)
        implements Serializable {
    /** For a stand-in. That of a copy-only pipeline may do without a binlog, since its work is verified. */
    public SourceSettings asEmbedded() {
        return new SourceSettings(
                server,
                policy,
                onPurge,
                new StartupOptions(
                        StartupOptions.Mode.COPY_AND_STREAM,
                        null,
                        false,
                        startup.rowsPerSecond(),
                        startup.mode() == StartupOptions.Mode.COPY_ONLY),
                literalLabels,
                trustsFilters,
                flags,
                true,
                source);
    }

    public SourceSettings withFormat(Format format) {
        return with(policy.withFormat(format));
    }

    /** See {@link Policy#without}. */
    public SourceSettings without(Set<TableName> tables) {
        return with(policy.without(tables));
    }

    private SourceSettings with(Policy changed) {
        return new SourceSettings(
                server, changed, onPurge, startup, literalLabels, trustsFilters, flags, standIn, source);
    }

    /** See {@link Endpoint#identity}. */
    public SourceSettings pinnedTo(@Nullable String identity) {
        return new SourceSettings(
                server.pinnedTo(identity),
                policy,
                onPurge,
                startup,
                literalLabels,
                trustsFilters,
                flags,
                standIn,
                source);
    }

    /** What happens when the source's log does not hold all that happened after the pipeline's position. */
    public enum OnPurge {
        STOP,
        RECOPY
    }

    /** For the coordinator of a copy, which only a source with chunks begins. */
    public ChunkSource chunks() {
        return source.chunks(this).orElseThrow();
    }

    public Collator collator() {
        return source.collator(this);
    }

    public Generator generator() {
        return source.chunks(this)
                .map(chunks -> chunks.generator(this))
                .orElse((table, column, inputs) -> Optional.empty());
    }
}
