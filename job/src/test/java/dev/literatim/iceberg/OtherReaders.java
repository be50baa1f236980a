package dev.literatim.iceberg;

import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Packages;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;

/**
 * Readers that share no code with the job's writer. Each gives a table's rows sorted, as their values with commas
 * between them.
 */
final class OtherReaders {
    private static final String SHOW = """
        def show(value):
            return "NULL" if value is None else value.hex() if isinstance(value, (bytes, bytearray)) else str(value)
        """;

    private OtherReaders() {}

    static List<String> pyiceberg(Table table, String filter, Map<String, String> properties) {
        return python(
                """
            import sys
            from pyiceberg.table import StaticTable
            table = StaticTable.from_metadata(sys.argv[1], dict(pair.split("=", 1) for pair in sys.argv[3:]))
            for row in table.scan(row_filter=sys.argv[2]).to_arrow().to_pylist():
                print("row", ",".join(show(value) for value in row.values()))
            """,
                Commands.of(
                        metadata(table),
                        filter,
                        properties.entrySet().stream().map(Object::toString).toList()));
    }

    static List<String> pyiceberg(Table table) {
        return pyiceberg(table, "true", Map.of());
    }

    /** Runs the statements, in which the folder's catalog is called literatim, and gives the rows of the last. */
    static List<String> spark(LakeFolder lake, String... statements) {
        Path jars = Packages.maven(
                "iceberg-spark-1.12.0",
                "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0:jar",
                "org.xerial:sqlite-jdbc:3.50.3.0:jar");
        return python(
                Servers.fromConda("pyspark", "pyspark=4.1.2"),
                """
            import os, sys
            os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
            from pyspark.sql import SparkSession
            catalog = "spark.sql.catalog.literatim"
            spark = SparkSession.builder.master("local[1]").config(map={
                "spark.ui.enabled": "false", "spark.driver.extraClassPath": sys.argv[1] + "/*", "spark.sql.session.timeZone": "UTC",
                "spark.sql.warehouse.dir": sys.argv[2] + "/../spark",
                "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                catalog: "org.apache.iceberg.spark.SparkCatalog", catalog + ".type": "jdbc", catalog + ".cache-enabled": "false",
                catalog + ".uri": "jdbc:sqlite:" + sys.argv[2] + "/catalog.db", catalog + ".warehouse": sys.argv[2]}).getOrCreate()
            for statement in sys.argv[3:]:
                rows = spark.sql(statement).collect()
            for row in rows:
                print("row", ",".join(show(value) for value in row))
            """,
                Commands.of(
                        jars,
                        lake.folder,
                        Stream.of(statements).map(lake.rig::named).toList()));
    }

    private static String metadata(Table table) {
        return ((HasTableOperations) table).operations().current().metadataFileLocation();
    }

    static List<String> python(String script, List<String> arguments) {
        return python(Servers.fromConda("pyiceberg-sql", "pyiceberg=0.11.1 pyarrow sqlalchemy"), script, arguments);
    }

    private static List<String> python(Path prefix, String script, List<String> arguments) {
        return Commands.run(Commands.of(prefix.resolve("bin/python"), "-X", "utf8", "-c", SHOW + script, arguments))
                .lines()
                .filter(line -> line.startsWith("row "))
                .map(line -> line.substring(4))
                .sorted()
                .toList();
    }
}
