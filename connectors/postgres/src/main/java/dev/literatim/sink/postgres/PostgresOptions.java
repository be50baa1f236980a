package dev.literatim.sink.postgres;

import dev.literatim.config.OptionGroup;
import dev.literatim.config.RuleOption;
import dev.literatim.config.UsageError;
import dev.literatim.encode.PostgresFormat;
import dev.literatim.encode.TypeOverride;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options of a postgresql:// target: what becomes of the values and names that PostgreSQL cannot hold. */
public final class PostgresOptions implements OptionGroup {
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

    /** The target's writers know a column by its name there. */
    PostgresDialect dialect(Naming naming) {
        return new PostgresDialect(
                new PostgresFormat(
                        zeroDates,
                        nul,
                        RuleOption.parse("--type", types, text -> renamed(TypeOverride.parse(text), naming))),
                unfitNames);
    }

    private static TypeOverride renamed(TypeOverride override, Naming naming) {
        String[] parts = override.subject().split("\\.", 3);
        if (!override.namesColumn()) {
            return override;
        }
        TableName table = new TableName(parts[0], parts[1]);
        return override.withSubject(naming.table(table) + "." + naming.column(table, parts[2]));
    }

    Map<String, Object> recorded() {
        return Map.of("--zero-dates", zeroDates, "--nul", nul, "--unfit-names", unfitNames, "--type", types);
    }

    @Override
    public void requireDefaults() {
        if (zeroDates != PostgresFormat.ZeroDates.REFUSE
                || nul != PostgresFormat.Nul.REFUSE
                || unfitNames != PostgresDialect.UnfitNames.REFUSE
                || !types.isEmpty()) {
            throw new UsageError(
                    "--zero-dates, --nul, --unfit-names and --type apply only to PostgreSQL. This target holds such values as they are.");
        }
    }
}
