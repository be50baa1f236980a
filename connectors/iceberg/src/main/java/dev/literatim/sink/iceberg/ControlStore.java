package dev.literatim.sink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.catalog.StateJson;
import dev.literatim.connector.Target;
import dev.literatim.keyvalue.KeyValueStore;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's records, in the folder of an Iceberg table without rows. Its one snapshot names the file that has the
 * {@link ControlState}, so every kind of catalog can replace that atomically. Notes, requests and the heartbeat are
 * files of their own.
 */
final class ControlStore implements KeyValueStore {
    private static final String STATE = "literatim.state";
    private static final Pattern LOOSE = Pattern.compile("(note|request)/.*|pulse|unsure");

    /**
     * By pipeline and epoch. The writers in one process take turns, which spares them retries. And not every catalog
     * notices two commits that come at the same moment.
     */
    private static final Map<String, Lock> TURNS = new ConcurrentHashMap<>();

    private final Lake lake;
    private final String pipeline;
    private final UnaryOperator<ControlState> view;
    private @Nullable Table table;
    private @Nullable String readFrom;
    private ControlState state = ControlState.NEW;

    ControlStore(LakeAddress address, String pipeline) {
        this(new Lake(address), pipeline, UnaryOperator.identity());
    }

    /**
     * For reading another pipeline's records as they will be once its decided commit is made. It unlocks a merged table
     * before it records that.
     */
    static ControlStore asDecided(LakeAddress address, String pipeline) {
        return new ControlStore(new Lake(address), pipeline, ControlState::finished);
    }

    private ControlStore(Lake lake, String pipeline, UnaryOperator<ControlState> view) {
        this.view = view;
        this.lake = lake;
        this.pipeline = pipeline;
    }

    /** Another pipeline's, over the same connection. It is not to be closed. */
    ControlStore of(String other) {
        return new ControlStore(lake, other, UnaryOperator.identity());
    }

    String pipeline() {
        return pipeline;
    }

    Lake lake() {
        return lake;
    }

    TableName name() {
        return new TableName("literatim", "pipeline_" + pipeline);
    }

    private Optional<Table> find() {
        if (table == null) {
            table = lake.find(name()).orElse(null);
        }
        return Optional.ofNullable(table);
    }

    Table table() {
        if (find().isEmpty()) {
            table = lake.create(
                    name(),
                    PartitionSpec.builderFor(
                                    new Schema(Types.NestedField.optional(1, "unused", Types.BooleanType.get())))
                            .build(),
                    Map.of(
                            "comment",
                            "The state of a Literatim pipeline",
                            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                            "20"));
        }
        return requireNonNull(table);
    }

    /** Tells this pipeline from any that had its name before. */
    String identity() {
        return table().uuid().toString();
    }

    boolean is(String identity) {
        return find().isPresent() && identity().equals(identity);
    }

    /** Whether the pipeline writes to the table that has these properties. */
    boolean owns(Map<String, String> properties) {
        return new Marks(properties).lastCommitOf(this).isPresent();
    }

    /** The start of the name of each file that the pipeline writes, before the epoch. */
    String filePrefix() {
        return "literatim-" + identity().substring(0, 8) + "-";
    }

    String newFileName(long epoch) {
        return filePrefix() + epoch + "-" + UUID.randomUUID();
    }

    String partsFolder() {
        return table().location() + "/data/";
    }

    /** Returns the file's location. */
    String store(long epoch, byte[] content) {
        String location = partsFolder() + newFileName(epoch) + Blobs.EXTENSION;
        Blobs.write(table().io(), location, content);
        return location;
    }

    /**
     * Stands for rows that had no table to be written to, so that their commit fails even if the table has come back.
     */
    String lostPart() {
        return partsFolder() + "lost" + Blobs.EXTENSION;
    }

    byte[] load(String location) {
        return Blobs.read(table().io(), location);
    }

    void delete(String location) {
        table().io().deleteFile(location);
    }

    /** As it is now. */
    ControlState state() {
        for (String missed = null; find().isPresent(); ) {
            table().refresh();
            Snapshot snapshot = table().currentSnapshot();
            String location = snapshot == null ? null : stateOf(snapshot);
            if (location == null || location.equals(readFrom)) {
                break;
            }
            try {
                JsonNode stored = StateJson.read(load(location), JsonNode.class);
                StateJson.requireReadable(stored.path("version").asInt(), "The pipeline");
                state = StateJson.read(stored.toString(), ControlState.class);
                readFrom = location;
                break;
            } catch (NotFoundException e) {
                // It has just been replaced, unless the table names it again.
                if (location.equals(missed)) {
                    throw new Refusal(
                                    "The pipeline's state, " + location
                                            + ", is gone. Another engine may have taken it for an orphan.\nStart again under another --name with --overwrite.")
                            .aboutPipeline();
                }
                missed = location;
            }
        }
        return state;
    }

    private String stateOf(Snapshot snapshot) {
        String location = snapshot.summary().get(STATE);
        if (location == null) {
            throw new Refusal(
                            "Another engine has written to " + name()
                                    + ", which has the pipeline's state.\nRoll that table back to the snapshot before, or start again under another --name with --overwrite.")
                    .aboutPipeline();
        }
        return location;
    }

    /** The change may be asked for several times. */
    ControlState change(long epoch, UnaryOperator<ControlState> change) {
        return replace(epoch, now -> {
            requireEpoch(now, epoch);
            return change.apply(now);
        });
    }

    void requireEpoch(ControlState now, long epoch) {
        if (now.epoch() != epoch) {
            throw new Target.Fenced(pipeline);
        }
    }

    ControlState claim(LeaseRecord seen, LeaseRecord next) {
        return replace(next.epoch(), now -> {
            if (now.epoch() != seen.epoch()) {
                throw new RetriableException("Another job is taking over the pipeline '" + pipeline + "' too.", null);
            }
            return now.with(Collections.singletonMap(LeaseRecord.KEY, StateJson.writeText(next)));
        });
    }

    private ControlState replace(long epoch, UnaryOperator<ControlState> change) {
        Lock turn = TURNS.computeIfAbsent(identity() + " " + epoch, unused -> new ReentrantLock());
        try {
            turn.lockInterruptibly();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RetriableException("The job is stopping.", e);
        }
        try {
            return replaceInTurn(epoch, change);
        } finally {
            turn.unlock();
        }
    }

    private ControlState replaceInTurn(long epoch, UnaryOperator<ControlState> change) {
        Table control = table();
        while (true) {
            ControlState next = change.apply(state());
            StagedTable staged = new StagedTable(control);
            Snapshot former = staged.table().currentSnapshot();
            if (former != null && !stateOf(former).equals(readFrom)) {
                continue;
            }
            String location = store(epoch, StateJson.write(next));
            if (publish(staged, location, former)) {
                state = next;
                readFrom = location;
                discard(former);
                return next;
            }
            delete(location);
        }
    }

    private boolean publish(StagedTable staged, String location, @Nullable Snapshot former) {
        try {
            staged.table().newFastAppend().set(STATE, location).commit();
        } catch (NotFoundException e) {
            // Whoever has replaced the former snapshot has deleted its manifest list.
            table().refresh();
            if (table().currentSnapshot().equals(former)) {
                throw e;
            }
            return false;
        }
        if (former != null) {
            staged.change(metadata -> TableMetadata.buildFrom(metadata)
                    .removeSnapshots(List.of(former.snapshotId()))
                    .build());
        }
        if (!staged.publish()) {
            delete(staged.table().currentSnapshot().manifestListLocation());
            return false;
        }
        return true;
    }

    private void discard(@Nullable Snapshot former) {
        if (former != null) {
            delete(former.manifestListLocation());
            delete(stateOf(former));
        }
    }

    private String looseFile(String key) {
        return partsFolder() + "record-" + key.replace('/', '-') + Blobs.EXTENSION;
    }

    @Override
    public Optional<byte[]> get(String key) {
        return lake.call(() -> {
            if (!LOOSE.matcher(key).matches()) {
                return Optional.ofNullable(view.apply(state()).records().get(key))
                        .map(json -> json.getBytes(UTF_8));
            }
            try {
                return find().map(found -> load(looseFile(key)));
            } catch (NotFoundException e) {
                return Optional.empty();
            }
        });
    }

    @Override
    public List<byte[]> list(String prefix) {
        return lake.call(() -> view.apply(state())
                .texts(prefix)
                .map(json -> json.getBytes(UTF_8))
                .toList());
    }

    @Override
    public void put(String key, byte @Nullable [] value) {
        lake.run(() -> {
            if (value != null) {
                Blobs.write(table().io(), looseFile(key), value);
            } else if (find().isPresent()) {
                delete(looseFile(key));
            }
        });
    }

    @Override
    public void close() {
        lake.close();
    }
}
