package dev.literatim.source.vitess;

import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** Refuses a SET of 64 members where it would be wrong. Vitess leaves the last out when it labels a logged value. */
final class FullSets {
    private static final Pattern BEFORE_20 = Pattern.compile("Version: 1\\d\\.");

    private FullSets() {}

    /** Whether the log is sent with labels. Earlier versions of Vitess send the number, whole. */
    static boolean labelsInLog(Keyspace keyspace) {
        return !BEFORE_20
                .matcher(keyspace.own().value("SELECT @@version_comment"))
                .find();
    }

    static void require(Table table, Keyspace keyspace, BooleanSupplier labelsInLog) {
        for (Column column : table.columns()) {
            if (column.type().base() != DataType.SET || column.type().members().size() < Long.SIZE) {
                continue;
            }
            String name = table.name() + "." + column.name();
            if (table.keyColumns().contains(column)) {
                throw new Refusal(
                                name
                                        + " is a SET of 64 members in the primary key. MySQL sorts and compares those differently, so a copy could skip rows.\nLeave the table out with --exclude.")
                        .about(table.name());
            }
            if (keyspace.rowFilters().reads(table, column) && labelsInLog.getAsBoolean()) {
                throw new Refusal(
                        name
                                + " is a SET of 64 members, and from version 20 on Vitess drops the last from logged rows.\nTake it out of --where, or give it at most 63 members.");
            }
            if (keyspace.mapping().table(table).findColumn(column.id()).isPresent() && labelsInLog.getAsBoolean()) {
                throw new Refusal(name
                                + " is a SET of 64 members, and from version 20 on Vitess drops the last from logged rows.\nLeave it out with --exclude-columns "
                                + name + ", or give it at most 63 members.")
                        .about(table.name());
            }
        }
    }
}
