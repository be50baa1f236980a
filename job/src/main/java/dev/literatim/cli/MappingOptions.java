package dev.literatim.cli;

import dev.literatim.config.RuleOption;
import dev.literatim.config.Secrets;
import dev.literatim.mapping.ColumnPattern;
import dev.literatim.mapping.Encoding;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Mask;
import dev.literatim.mapping.Naming;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that give the target other names, fewer columns or other values than the source has. */
final class MappingOptions {
    @Option(
            names = "--rename",
            paramLabel = "OLD=NEW",
            description =
                    "Another name in the target, as db=name, db.table=name or db.table.column=name. May be repeated.")
    private List<String> renames = new ArrayList<>();

    @Option(names = "--lower-case", description = "Put every name that is not renamed into lower case.")
    private boolean lowerCase;

    @Option(
            names = "--exclude-columns",
            split = ",",
            paramLabel = "DB.TABLE.COLUMN",
            description = "Columns to leave out, with * and ? as wildcards.")
    private List<String> leftOut = new ArrayList<>();

    @Option(
            names = "--mask",
            paramLabel = "DB.TABLE.COLUMN=HOW",
            description = "Replace values by their keyed 'hash', or by 'constant:TEXT'. May be repeated.")
    private List<String> masks = new ArrayList<>();

    @Option(
            names = "--mask-key",
            paramLabel = "SECRET",
            description = "The key for hashes. It may be in LITERATIM_MASK_KEY instead.")
    private String maskKey = Secrets.from("LITERATIM_MASK_KEY");

    @Option(
            names = "--reveal",
            split = ",",
            paramLabel = "DB.TABLE.COLUMN",
            description = "Columns that the target may show, though they hold or may hold values that were hidden.")
    private List<String> revealed = new ArrayList<>();

    @Option(
            names = "--future-columns",
            split = ",",
            paramLabel = "DB.TABLE.COLUMN",
            description = "The patterns in --mask and --exclude-columns that name no column yet.")
    private List<String> future = new ArrayList<>();

    @Option(
            names = "--encoding",
            paramLabel = "DB.TABLE.COLUMN=utf8",
            description = "Take the bytes of latin1 columns for UTF-8, with * and ? as wildcards. May be repeated.")
    private List<String> encodings = new ArrayList<>();

    @CommandLine.Mixin
    private ShapingOptions shaping = new ShapingOptions();

    /** A pattern without a database means this one. */
    Mapping mapping(String database) {
        return new Mapping(
                new Naming(
                        RuleOption.parse("--rename", renames, Naming.Rename::parse),
                        lowerCase,
                        shaping.merges(database),
                        shaping.shardName()),
                RuleOption.parse("--exclude-columns", leftOut, text -> ColumnPattern.parse(text, database)),
                RuleOption.parse("--mask", masks, text -> Mask.parse(text, database, maskKey)),
                RuleOption.parse("--reveal", revealed, text -> ColumnPattern.parse(text, database)),
                RuleOption.parse("--future-columns", future, text -> ColumnPattern.parse(text, database)),
                RuleOption.parse("--encoding", encodings, text -> Encoding.parse(text, database)),
                shaping.shaping(database));
    }

    void describe(Mapping mapping, BiConsumer<String, Object> flags) {
        flags.accept(
                "--rename",
                mapping.naming().renames().stream()
                        .map(one -> String.join(".", one.from()) + "=" + String.join(".", one.to()))
                        .toList());
        flags.accept("--lower-case", lowerCase);
        ShapingOptions.describe(mapping, flags);
        flags.accept("--encoding", mapping.encodings());
        flags.accept("--exclude-columns", mapping.leftOut());
        flags.accept(
                "--mask",
                mapping.masks().stream()
                        .map(mask -> mask.columns() + "=" + mask)
                        .toList());
    }
}
