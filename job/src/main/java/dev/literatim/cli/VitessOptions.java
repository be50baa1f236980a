package dev.literatim.cli;

import dev.literatim.config.SourceUrl;
import dev.literatim.config.UsageError;
import dev.literatim.config.Vitess;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for a Vitess source. */
final class VitessOptions {
    @Option(
            names = "--tablet-type",
            paramLabel = "primary|replica|rdonly",
            description = "Vitess: the tablets to read from. Default: primary.")
    private Vitess.TabletType tablets = Vitess.TabletType.PRIMARY;

    @Option(
            names = "--shard-keys",
            paramLabel = "check|unique|add-shard",
            description = "Vitess: whether two shards can hold the same primary key. Default: check.")
    private Vitess.ShardKeys keys = Vitess.ShardKeys.CHECK;

    @Option(
            names = "--cells",
            paramLabel = "CELL",
            split = ",",
            description =
                    "Vitess: the cells or cell aliases to pick tablets from. Default: vtgate's own, or PlanetScale's alias.")
    private List<String> cells = new ArrayList<>();

    /** Null for any other source. */
    @Nullable
    Vitess of(String source) {
        if (SourceUrl.isVitess(source)) {
            return new Vitess(tablets, keys, cells);
        }
        if (tablets != Vitess.TabletType.PRIMARY || keys != Vitess.ShardKeys.CHECK || !cells.isEmpty()) {
            throw new UsageError("--tablet-type, --cells and --shard-keys apply only to a vitess:// source.");
        }
        return null;
    }
}
