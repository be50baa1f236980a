package dev.literatim.check;

import dev.literatim.schema.Table;
import dev.literatim.sink.kafka.KafkaTarget;
import dev.literatim.sink.kafka.TopicReview;
import java.util.List;
import java.util.function.ToLongFunction;

/** Checks a Kafka target. */
final class KafkaReview {
    private KafkaReview() {}

    /** Returns how many bytes a message may have, for each of the source's tables. */
    static ToLongFunction<Table> review(KafkaTarget kafka, List<Table> mapped, List<Finding> findings) {
        TopicReview.Result result = TopicReview.of(kafka, mapped);
        result.problems().forEach(text -> findings.add(Finding.problem(text)));
        result.warnings().forEach(text -> findings.add(Finding.of(Finding.Level.WARNING, text)));
        result.unknowns().forEach(text -> findings.add(Finding.of(Finding.Level.UNKNOWN, text)));
        return table ->
                result.largestMessages().getOrDefault(kafka.mapping().naming().table(table.name()), Long.MAX_VALUE);
    }
}
