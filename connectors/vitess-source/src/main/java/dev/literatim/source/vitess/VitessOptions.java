package dev.literatim.source.vitess;

import dev.literatim.config.OptionGroup;
import dev.literatim.config.UsageError;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options for a VitessSource source. */
public final class VitessOptions implements OptionGroup {
    @Option(
            names = "--tablet-type",
            paramLabel = "primary|replica|rdonly",
            description = "Vitess: the tablets to read from. Default: primary.")
    private VitessSource.TabletType tablets = VitessSource.TabletType.PRIMARY;

    @Option(
            names = "--shard-keys",
            paramLabel = "check|unique|add-shard",
            description = "Vitess: whether two shards can hold the same primary key. Default: check.")
    private VitessSource.ShardKeys keys = VitessSource.ShardKeys.CHECK;

    @Option(
            names = "--cells",
            paramLabel = "CELL",
            split = ",",
            description =
                    "Vitess: the cells or cell aliases to pick tablets from. Default: vtgate's own, or PlanetScale's alias.")
    private List<String> cells = new ArrayList<>();

    /** Null for any other source. */
    VitessSource source() {
        return new VitessSource(tablets, keys, cells);
    }

    @Override
    public void requireDefaults() {
        if (tablets != VitessSource.TabletType.PRIMARY || keys != VitessSource.ShardKeys.CHECK || !cells.isEmpty()) {
            throw new UsageError("--tablet-type, --cells and --shard-keys apply only to a vitess:// source.");
        }
    }
}
