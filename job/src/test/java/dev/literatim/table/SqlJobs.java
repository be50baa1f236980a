package dev.literatim.table;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.literatim.Rig;
import dev.literatim.testbed.Sql;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;

/** Flink SQL in this process. */
final class SqlJobs {
    private SqlJobs() {}

    static Configuration settings() {
        return new Configuration()
                .set(CoreOptions.DEFAULT_PARALLELISM, 2)
                .set(ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(10))
                .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
                .set(JobManagerOptions.BIND_HOST, "127.0.0.1")
                .set(TaskManagerOptions.BIND_HOST, "127.0.0.1")
                .set(TableConfigOptions.LOCAL_TIME_ZONE, "UTC");
    }

    /** The rig's database is the current one, in the catalog db. Each option ends with a comma. */
    static TableEnvironment of(Rig rig, String options) {
        return of(rig, options, settings());
    }

    static TableEnvironment of(Rig rig, String options, Configuration settings) {
        TableEnvironment flink = TableEnvironment.create(settings);
        flink.executeSql(
                "CREATE CATALOG db WITH ('type' = 'literatim', %s 'source' = '%s')".formatted(options, rig.sourceUrl));
        flink.useCatalog("db");
        return flink;
    }

    static TableEnvironment batch(Rig rig) {
        return of(rig, "", settings().set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH));
    }

    /** Declares the table d. */
    static TableEnvironment declare(Rig rig, String columns, String options) {
        TableEnvironment flink = TableEnvironment.create(settings());
        flink.executeSql("CREATE TABLE d (%s) WITH ('connector' = 'literatim', 'source' = '%s', %s)"
                .formatted(columns, rig.sourceUrl, options));
        return flink;
    }

    /** For a query that ends. */
    static List<String> rows(TableEnvironment flink, String query) {
        try (Answer answer = new Answer(flink, query)) {
            return answer.last();
        }
    }

    /** The message of what the query fails with, at the root. */
    static String refusal(TableEnvironment flink, String query) {
        return Answer.reason(catchThrowable(() -> rows(flink, query)));
    }

    static List<String> onSource(Rig rig, String query) {
        try (Sql session = rig.source.connect()) {
            session.execute("USE " + rig.database);
            return session.rows(query).stream()
                    .map(row -> String.join(",", row))
                    .sorted()
                    .toList();
        }
    }
}
