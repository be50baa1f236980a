package dev.literatim.table;

import dev.literatim.config.UsageError;
import dev.literatim.flink.sequence.Rewording;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.function.Supplier;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/** Names the options of SQL in place of the command line's flags. */
final class OptionWording extends Rewording {
    private static final long serialVersionUID = 1;

    private final boolean streamOnly;

    OptionWording(boolean streamOnly) {
        super(streamOnly);
        this.streamOnly = streamOnly;
    }

    /** A query without a copy cannot take a new one. */
    @Override
    public String of(String message) {
        String text = message.replaceAll(" out with --exclude(-columns( \\S*[^\\s.,])?)?", " out of the query");
        return super.of(
                streamOnly
                        ? text.replace(
                                "Pass --on-purge recopy to copy every table again",
                                "Start the job again without its state, with a later --from or with none")
                        : text);
    }

    /**
     * For work that is done while a statement is planned. Flink shows this kind of failure without the table's options.
     */
    static <T> T planning(Supplier<T> work) {
        try {
            return work.get();
        } catch (Refusal | RetriableException | UsageError e) {
            throw new ValidationException(new OptionWording(false).of(String.valueOf(e.getMessage())));
        }
    }

    @Override
    protected String source() {
        return "'source'";
    }

    @Override
    protected String verb() {
        return "use";
    }

    @Override
    protected String option(String name, @Nullable String value) {
        return switch (name) {
            case "include" -> "'table'";
            case "exclude", "exclude-columns" -> "a query that does not read it";
            default ->
                value == null ? "'" + name + "'" : "'%s' = '%s'".formatted(name, value.isEmpty() ? "true" : value);
        };
    }
}
