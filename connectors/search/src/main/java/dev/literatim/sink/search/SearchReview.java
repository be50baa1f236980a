package dev.literatim.sink.search;

import dev.literatim.connector.Finding;
import dev.literatim.schema.Table;
import java.util.List;

/** Looks at a search cluster: the account's privileges, the pipeline's indexes, and what new ones would be given. */
final class SearchReview {
    private SearchReview() {}

    /** The tables are the target's. */
    static void review(SearchTarget target, List<Table> tables, List<Finding> findings) {
        try (SearchCheck check = new SearchCheck(target)) {
            check.privileges(tables).stream().map(Finding::problem).forEach(findings::add);
            check.names(tables).forEach(name -> Finding.collecting(findings, name));
            Finding.collecting(findings, () -> {
                SearchCheck.Indexed existing = check.indexes();
                existing.problems().stream().map(Finding::problem).forEach(findings::add);
                existing.warnings().forEach(text -> findings.add(new Finding(Finding.Level.WARNING, text, null)));
            });
            newIndexes(check, tables, findings).stream().map(Finding::problem).forEach(findings::add);
        }
    }

    private static List<String> newIndexes(SearchCheck check, List<Table> tables, List<Finding> findings) {
        try {
            return check.templates(tables);
        } catch (SearchCheck.TemplatesHidden e) {
            findings.add(new Finding(
                    Finding.Level.UNKNOWN,
                    "The account may not read the index templates, so one that would change documents shows only when the job makes an index.",
                    "Grant manage_index_templates, or on OpenSearch cluster_manage_index_templates, for this check."));
            return check.ownBodies(tables);
        }
    }
}
