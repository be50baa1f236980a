package dev.literatim.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.literatim.schema.Refusal;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;

/** The rows that a running query has given and not retracted, each as its values with commas between them. */
final class Answer implements AutoCloseable {
    private final TableResult result;
    private final CloseableIterator<Row> changes;
    private final List<String> held = new ArrayList<>();
    private final List<String> log = new ArrayList<>();
    private final CompletableFuture<Void> reading;

    Answer(TableEnvironment flink, String query) {
        result = flink.executeSql(query);
        changes = result.collect();
        reading = CompletableFuture.runAsync(
                () -> changes.forEachRemaining(this::take), task -> new Thread(task).start());
    }

    private synchronized void take(Row row) {
        String text = IntStream.range(0, row.getArity())
                .mapToObj(i -> text(row.getField(i)))
                .collect(Collectors.joining(","));
        log.add(row.getKind().shortString() + " " + text);
        if (row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER) {
            held.add(text);
        } else {
            assertThat(held.remove(text))
                    .as("%s was given before it is retracted", text)
                    .isTrue();
        }
    }

    private static String text(Object value) {
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        return value == null
                ? Sql.NULL
                : value instanceof Object[] elements ? Arrays.toString(elements) : value.toString();
    }

    synchronized List<String> rows() {
        return held.stream().sorted().toList();
    }

    /** Every change so far, with its kind. */
    synchronized List<String> log() {
        return List.copyOf(log);
    }

    List<String> last() {
        Wait.until("the query ends", reading::isDone);
        reading.join();
        return rows();
    }

    void await(String... rows) {
        await(Stream.of(rows).sorted().toList());
    }

    void await(List<String> rows) {
        try {
            await(now -> now.equals(rows));
        } catch (AssertionError e) {
            assertThat(rows()).containsExactlyElementsOf(rows);
        }
    }

    void await(Predicate<List<String>> condition) {
        Wait.until("the answer is right", () -> reading.isDone() || condition.test(rows()));
        if (reading.isDone()) {
            assertThat(condition.test(last())).isTrue();
        }
    }

    String refusal() {
        return reason(catchThrowable(this::last));
    }

    static String reason(Throwable failure) {
        assertThat(failure).as("the query's failure").isNotNull();
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        assertThat(trace.toString()).doesNotContain("s3cr");
        return failure instanceof Refusal || failure.getCause() == null
                ? failure.getMessage()
                : reason(failure.getCause());
    }

    JobClient job() {
        return result.getJobClient().orElseThrow();
    }

    @Override
    public void close() {
        try {
            changes.close();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
