package dev.literatim.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSourceBuilder;
import org.apache.flink.cdc.connectors.mysql.table.StartupOptions;
import org.apache.flink.cdc.debezium.JsonDebeziumDeserializationSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.ObjectPath;

/**
 * Runs Flink CDC under a properties file: a SQL script if that has one, and otherwise its source into a file of JSON. A
 * query that follows the script goes to a {@link ChecksumSink}.
 */
public final class FlinkCdcPeer {
    private FlinkCdcPeer() {}

    public static void main(String[] arguments) throws Exception {
        // The threads of a job that has failed can keep the process alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(arguments[0]))) {
            settings.load(file);
        }
        StreamExecutionEnvironment flink =
                StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromMap(section(settings, "flink.")));
        if (settings.containsKey("peer.sql")) {
            StreamTableEnvironment tables = StreamTableEnvironment.create(flink);
            for (String statement : settings.getProperty("peer.sql").split(";", -1)) {
                tables.executeSql(statement).await();
            }
            if (settings.containsKey("peer.query")) {
                tables.toChangelogStream(tables.sqlQuery(settings.getProperty("peer.query")))
                        .sinkTo(new ChecksumSink());
                flink.execute();
            }
            return;
        }
        Properties debezium = new Properties();
        debezium.putAll(section(settings, "debezium."));
        MySqlSourceBuilder<String> source = MySqlSource.<String>builder()
                .hostname("127.0.0.1")
                .port(Integer.parseInt(settings.getProperty("database.port")))
                .username(settings.getProperty("database.user"))
                .password(settings.getProperty("database.password"))
                .serverTimeZone(settings.getProperty("database.zone"))
                .databaseList(settings.getProperty("database.names").split(",", -1))
                .tableList(settings.getProperty("database.names").replace(",", "\\..*,") + "\\..*")
                .debeziumProperties(debezium)
                .deserializer(
                        new JsonDebeziumDeserializationSchema(false, new HashMap<>(section(settings, "converter."))));
        if (settings.containsKey("binlog.file")) {
            source.startupOptions(StartupOptions.specificOffset(
                    settings.getProperty("binlog.file"), Long.parseLong(settings.getProperty("binlog.position"))));
        }
        section(settings, "chunk-key.")
                .forEach((table, column) -> source.chunkKeyColumn(ObjectPath.fromString(table), column));
        flink.fromSource(source.build(), WatermarkStrategy.noWatermarks(), "binlog")
                .sinkTo(new Lines(
                        settings.getProperty("peer.output"), Long.parseLong(settings.getProperty("peer.events"))));
        flink.execute();
    }

    private static Map<String, String> section(Properties settings, String prefix) {
        return settings.stringPropertyNames().stream()
                .filter(key -> key.startsWith(prefix))
                .collect(Collectors.toMap(key -> key.substring(prefix.length()), settings::getProperty));
    }

    private record Lines(String file, long wanted) implements Sink<String> {
        @Override
        public SinkWriter<String> createWriter(WriterInitContext context) throws IOException {
            Writer out = Files.newBufferedWriter(Path.of(file), UTF_8);
            return new SinkWriter<>() {
                private long written;

                @Override
                public void write(String event, Context context) throws IOException {
                    out.write(event);
                    out.write('\n');
                    if (++written == 1) {
                        System.out.println("first row");
                    }
                    if (written == wanted) {
                        out.flush();
                        System.out.println("last row");
                    }
                }

                @Override
                public void flush(boolean endOfInput) throws IOException {
                    out.flush();
                }

                @Override
                public void close() throws IOException {
                    out.close();
                }
            };
        }
    }
}
