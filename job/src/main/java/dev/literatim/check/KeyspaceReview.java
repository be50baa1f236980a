package dev.literatim.check;

import dev.literatim.catalog.PipelineState;
import dev.literatim.config.SourceSettings;
import dev.literatim.schema.Table;
import dev.literatim.source.vitess.Keyspace;
import dev.literatim.source.vitess.ShardHistory;
import dev.literatim.source.vitess.Vgtid;
import dev.literatim.source.vitess.VitessChecks;
import dev.literatim.source.vitess.VitessTables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Looks at a Vitess keyspace's settings, its stream, its tables and their values. */
record KeyspaceReview(SourceSettings settings, List<Finding> findings) {
    /** The definitions that can be kept in step. */
    List<Table> tables() {
        List<Table> tables = new ArrayList<>();
        Finding.collecting(findings, () -> {
            try (Keyspace keyspace = new Keyspace(settings)) {
                Stream.concat(
                                VitessChecks.logProblems(keyspace).stream(),
                                VitessChecks.unmatched(keyspace, settings).stream())
                        .map(Finding::problem)
                        .forEach(findings::add);
                Finding.collecting(findings, () -> VitessChecks.probe(keyspace));
                VitessTables definitions = new VitessTables(keyspace, settings.literalLabels());
                keyspace.tables()
                        .forEach(name -> Finding.collecting(
                                findings,
                                () -> definitions.read(name).ifPresent(table -> {
                                    settings.policy().mapping().table(table);
                                    settings.policy().format().requireFit(table);
                                    tables.add(table);
                                })));
            }
        });
        return tables;
    }

    void history(PipelineState state) {
        Finding.collecting(findings, () -> {
            try (Keyspace keyspace = new Keyspace(settings)) {
                ShardHistory.require(keyspace, Vgtid.parse(state.progress().position()));
            }
        });
    }

    void values(List<Table> tables, ToLongFunction<Table> largestMessage, Runnable eachRow) {
        try (Keyspace keyspace = new Keyspace(settings)) {
            ValueReview review = new ValueReview(
                    (table, rows) -> keyspace.scan(
                            table, table.columns().stream().map(Keyspace::cell).toList(), rows),
                    settings.policy().format(),
                    keyspace.charsets());
            tables.forEach(table -> Finding.collecting(
                    findings, () -> findings.addAll(review.of(table, largestMessage.applyAsLong(table), eachRow))));
        }
    }
}
