package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.bytes.Cursor;
import dev.literatim.capture.SourceSettings;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Collator;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.source.mysql.MySqlSource;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.AutoCloseableSoftAssertions;

/** What the resolver and the copy assume about the source's weights and order, for every collation that it has. */
class CollationsIT {
    private static final List<String> TEXTS = List.of(
            "",
            " ",
            "a",
            "A",
            "a ",
            "a  ",
            "a\u00a0",
            "a\u3000",
            "a\t",
            "a \u00ad",
            "a\u0000",
            "á",
            "a\u0301",
            "ä",
            "ae",
            "å",
            "aa",
            "ß",
            "ss",
            "s",
            "i",
            "I",
            "ı",
            "İ",
            "ch",
            "Ch",
            "c",
            "ll",
            "ё",
            "е",
            "ς",
            "σ",
            "Σ",
            "ｱ",
            "ア",
            "あ",
            "中",
            "😀",
            "😁",
            "-",
            "a-",
            "เก",
            "กเ");

    @EachSource
    void textsThatAreEqualHaveTheSameWeights(Flavor flavor) {
        Server server = Servers.source(flavor);
        SourceSettings settings = new SourceSettings(
                Endpoint.parse("--source", server.url("any"), 0, Password.NONE),
                null,
                null,
                null,
                false,
                false,
                Map.of(),
                false,
                new MySqlSource());
        try (Collator collator = settings.collator();
                AutoCloseableSoftAssertions softly = new AutoCloseableSoftAssertions()) {
            for (List<String> row : server.rows(
                    "SELECT collation_name FROM information_schema.collations WHERE character_set_name <> 'binary'")) {
                Collation collation = Collation.named(row.get(0));
                List<byte[]> texts = server
                        .rows(TEXTS.stream()
                                .map(text -> "HEX(CONVERT(_utf8mb4 X'%s' USING %s))"
                                        .formatted(HexFormat.of().formatHex(text.getBytes(UTF_8)), collation.charset()))
                                .collect(joining(", ", "SELECT ", "")))
                        .get(0)
                        .stream()
                        .distinct()
                        .map(HexFormat.of()::parseHex)
                        .toList();
                List<byte[]> weights = collator.weights(collation, texts);
                List<int[]> apart = IntStream.range(0, texts.size())
                        .boxed()
                        .flatMap(i -> IntStream.range(0, i).mapToObj(j -> new int[] {i, j}))
                        .filter(pair -> !Arrays.equals(weights.get(pair[0]), weights.get(pair[1])))
                        .toList();

                int[] signs = collator.compare(
                        new ColumnType(DataType.VARCHAR, 9, 0, false, false, collation, List.of()),
                        apart.stream()
                                .map(pair -> new Collator.Pair(
                                        new Cursor(texts.get(pair[0])), new Cursor(texts.get(pair[1]))))
                                .toList());

                softly.assertThat(IntStream.range(0, signs.length)
                                .filter(i -> signs[i] == 0)
                                .mapToObj(i -> HexFormat.of().formatHex(texts.get(apart.get(i)[0])) + " = "
                                        + HexFormat.of().formatHex(texts.get(apart.get(i)[1]))))
                        .as(collation.name())
                        .isEmpty();
                softly.assertThat(weights.get(TEXTS.indexOf("a ")))
                        .as("%s with a space", collation.name())
                        .isEqualTo(weights.get(TEXTS.indexOf("a")));
                assertThat(apart)
                        .as("%s tells some texts apart", collation.name())
                        .isNotEmpty();
            }
        }
    }
}
