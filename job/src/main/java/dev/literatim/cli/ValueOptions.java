package dev.literatim.cli;

import dev.literatim.config.UsageError;
import dev.literatim.encode.JsonCells;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.encode.PostgresFormat;
import dev.literatim.encode.TypeOverride;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.TableName;
import dev.literatim.sink.mysql.MySqlDialect;
import dev.literatim.sink.postgres.PostgresDialect;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import picocli.CommandLine.Option;

/** The options that trade exactness for a value's fit in the target. Each belongs to one kind of target. */
final class ValueOptions {
    @Option(
            names = "--zero-dates",
            paramLabel = "refuse|null|minus-infinity",
            description = "PostgreSQL: dates such as 0000-00-00 and 2019-02-31. Default: refuse.")
    private PostgresFormat.ZeroDates zeroDates = PostgresFormat.ZeroDates.REFUSE;

    @Option(
            names = "--nul",
            paramLabel = "refuse|strip|replace",
            description = "PostgreSQL: NUL characters in text. Default: refuse.")
    private PostgresFormat.Nul nul = PostgresFormat.Nul.REFUSE;

    @Option(
            names = "--unfit-names",
            paramLabel = "refuse|adapt",
            description = "PostgreSQL: names over 63 bytes, or of its system columns. Default: refuse.")
    private PostgresDialect.UnfitNames unfitNames = PostgresDialect.UnfitNames.REFUSE;

    @Option(
            names = "--type",
            paramLabel = "WHAT=TYPE",
            description =
                    "PostgreSQL: another type for a column or a source type, such as 'shop.orders.id=bigint', 'tinyint(1)=boolean' or 'set=text[]'. May be repeated.")
    private List<String> types = new ArrayList<>();

    @Option(
            names = "--large-numbers",
            paramLabel = "number|string",
            description = "JSON: BIGINT, DECIMAL and wide BIT. Default: number.")
    private JsonCells.LargeNumbers largeNumbers = JsonCells.LargeNumbers.NUMBER;

    /** The target's writers know a column by its name there. */
    PostgresDialect postgres(Naming naming) {
        refuseJsonOptions();
        return new PostgresDialect(
                new PostgresFormat(
                        zeroDates,
                        nul,
                        MappingOptions.parsed("--type", types, text -> renamed(TypeOverride.parse(text), naming))),
                unfitNames);
    }

    private static TypeOverride renamed(TypeOverride override, Naming naming) {
        String[] parts = override.subject().split("\\.", 3);
        if (parts.length < 3) {
            return override;
        }
        TableName table = new TableName(parts[0], parts[1]);
        return new TypeOverride(naming.table(table) + "." + naming.column(table, parts[2]), override.choice());
    }

    void describe(BiConsumer<String, Object> flags) {
        flags.accept("--zero-dates", zeroDates);
        flags.accept("--nul", nul);
        flags.accept("--unfit-names", unfitNames);
        flags.accept("--type", types);
    }

    MySqlDialect mySql(EventOptions events) {
        refuseJsonOptions();
        refusePostgresOptions();
        return new MySqlDialect(new MySqlFormat(!events.jsonAsText()));
    }

    JsonCells json() {
        refusePostgresOptions();
        return new JsonCells(largeNumbers);
    }

    private void refuseJsonOptions() {
        if (largeNumbers != JsonCells.LargeNumbers.NUMBER) {
            throw new UsageError("--large-numbers applies only to JSON. A SQL target holds such numbers exactly.");
        }
    }

    private void refusePostgresOptions() {
        if (zeroDates != PostgresFormat.ZeroDates.REFUSE
                || nul != PostgresFormat.Nul.REFUSE
                || unfitNames != PostgresDialect.UnfitNames.REFUSE
                || !types.isEmpty()) {
            throw new UsageError(
                    "--zero-dates, --nul, --unfit-names and --type apply only to PostgreSQL. This target holds such values as they are.");
        }
    }
}
