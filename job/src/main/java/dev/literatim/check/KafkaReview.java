package dev.literatim.check;

import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.RowEncoder;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.kafka.KafkaTarget;
import dev.literatim.sink.kafka.TopicReview;
import dev.literatim.text.Transcoder;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Checks a Kafka target. */
final class KafkaReview {
    private KafkaReview() {}

    /** Returns the target's format, which now also refuses a value that is larger than its topic's messages may be. */
    static Format review(KafkaTarget kafka, List<Table> mapped, List<Finding> findings) {
        TopicReview.Result result = TopicReview.of(kafka, mapped);
        result.problems().forEach(text -> findings.add(Finding.problem(text)));
        result.warnings().forEach(text -> findings.add(Finding.of(Finding.Level.WARNING, text)));
        result.unknowns().forEach(text -> findings.add(Finding.of(Finding.Level.UNKNOWN, text)));
        return kafka.mapping().over(new Limited(kafka.spelling(), result.largestMessages()));
    }

    private record Limited(Format format, Map<TableName, Long> largest) implements Format {
        @Override
        public CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders) {
            CellEncoder spelling = format.cellEncoder(table, column, transcoders);
            long limit = largest.getOrDefault(table, Long.MAX_VALUE);
            return (cell, offset, length, out) -> {
                int start = out.size();
                spelling.write(cell, offset, length, out);
                if (out.size() - start > limit) {
                    throw new Unfit(
                            "a value of more than the " + limit + " bytes that a message of its topic may have",
                            "Raise max.message.bytes on the topic, or pass --exclude-columns DB.TABLE.COLUMN.");
                }
            };
        }

        @Override
        public RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders) {
            return format.rowEncoder(table, transcoders);
        }

        @Override
        public boolean holdsTables() {
            return format.holdsTables();
        }
    }
}
