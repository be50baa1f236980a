package dev.literatim.api;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A user's job that pairs each change with the one before it, which it keeps in state. It needs only the public API, so
 * it also runs with an earlier release.
 */
final class PairingJob extends RichMapFunction<Change, String> {
    private static final long serialVersionUID = 1;
    private static final CompletableFuture<String> FIRST_PAIR = new CompletableFuture<>();

    private transient ValueState<Change> last;

    static DataStream<String> of(ChangeStream changes, Configuration settings) {
        return changes.addTo(StreamExecutionEnvironment.createLocalEnvironment(
                        1,
                        settings.set(RestOptions.BIND_ADDRESS, "127.0.0.1")
                                .set(JobManagerOptions.BIND_HOST, "127.0.0.1")
                                .set(TaskManagerOptions.BIND_HOST, "127.0.0.1")))
                .keyBy(Change::table)
                .map(new PairingJob())
                .uid("pairs");
    }

    /**
     * Reads one change and takes a savepoint. The arguments are the source, the savepoint's folder and the position to
     * start after.
     */
    public static void main(String[] arguments) throws Exception {
        JobClient job = of(ChangeStream.of(arguments[0]).changesAfter(arguments[2]), new Configuration())
                .filter(pair -> FIRST_PAIR.complete(pair))
                .getExecutionEnvironment()
                .executeAsync();
        FIRST_PAIR.get();
        job.triggerSavepoint(arguments[1], SavepointFormatType.CANONICAL).get();
        job.cancel().get();
    }

    @Override
    public void open(OpenContext context) {
        last = getRuntimeContext().getState(new ValueStateDescriptor<>("last", Change.class));
    }

    @Override
    public String map(Change change) throws IOException {
        Change before = last.value();
        last.update(change);
        return (before == null ? "nothing" : describe(before)) + ", " + describe(change);
    }

    private static String describe(Change change) {
        return change.kind() + " "
                + (change.after() == null ? "" : change.after().get("e"));
    }
}
