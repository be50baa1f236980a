package dev.literatim.source;

import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.Source;
import dev.literatim.source.mysql.MySqlSource;
import dev.literatim.source.vitess.VitessSource;

public final class Sources {
    private Sources() {}

    public static Source of(SourceSettings settings) {
        return settings.vitess() == null ? new MySqlSource() : new VitessSource();
    }
}
