package dev.literatim.position;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GtidSetTest {
    private static final String SERVER = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

    @Test
    void behavesLikeAPlainSetOfTransactions() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            Set<Gtid> these = some(random);
            Set<Gtid> those = some(random);
            GtidSet position = GtidSet.parse(of(these).toString());
            assertThat(position.lacking(of(those)))
                    .isEqualTo(
                            those.stream().filter(gtid -> !these.contains(gtid)).count());
            those.forEach(gtid -> assertThat(position.contains(gtid)).isEqualTo(these.contains(gtid)));
        }
    }

    private static Set<Gtid> some(Random random) {
        return Stream.<Gtid>generate(
                        () -> new Gtid.MySql(SERVER + (random.nextBoolean() ? "" : ":tag"), 1 + random.nextInt(20)))
                .limit(random.nextInt(60))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static GtidSet of(Set<Gtid> gtids) {
        GtidSet position = GtidSet.parse("");
        gtids.forEach(position::add);
        return position;
    }

    @Test
    void readsTheServersTextWithItsTagsAndLineBreaks() {
        assertThat(GtidSet.parse(SERVER.toUpperCase(Locale.ROOT) + ":1-3:7:a:1,\n" + SERVER + ":4-6"))
                .hasToString(SERVER + ":1-7," + SERVER + ":a:1");
    }

    @Test
    void comparesMariaDbByDomain() {
        GtidSet position = GtidSet.parse("0-1-10,5-2-3");
        assertThat(position.contains(GtidSet.parse("0-9-10"))).isFalse();
        assertThat(position.lacking(GtidSet.parse("0-1-4,5-2-7,6-1-1"))).isEqualTo(5);
    }

    @Test
    void ordersMariaDbWhereNumbersFallBetweenServers() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            long[] last = new long[3];
            List<Gtid> log = new ArrayList<>();
            List<String> positions = new ArrayList<>();
            GtidSet position = GtidSet.parse("");
            for (int i = 0; i < 12; i++) {
                int server = random.nextInt(last.length);
                last[server] += 1 + random.nextInt(4);
                log.add(new Gtid.MariaDb(0, server, last[server]));
                position.add(log.get(i));
                positions.add(position.toString());
            }
            int one = random.nextInt(log.size());
            int other = random.nextInt(log.size());
            assertThat(GtidSet.parse(positions.get(one)).contains(log.get(other)))
                    .isEqualTo(one >= other);
            assertThat(GtidSet.parse(positions.get(one)).contains(GtidSet.parse(positions.get(other))))
                    .isEqualTo(one >= other);
        }
    }

    @Test
    void completesAPositionWithOneGtidForEachDomain() {
        GtidSet position = GtidSet.parse("0-2-50");
        assertThat(position.completeFrom(GtidSet.parse("0-1-20,0-2-55,0-3-60,1-1-4")))
                .isTrue();
        assertThat(position).hasToString("0-1-20,0-2-50");
    }

    @Test
    void stepsBackBeforeOneTransaction() {
        assertThat(GtidSet.parse(SERVER + ":1-9").before(Gtid.parse(SERVER + ":7")))
                .hasToString(SERVER + ":1-6:8-9");
        assertThat(GtidSet.parse(SERVER + ":1").before(Gtid.parse(SERVER + ":1")))
                .hasToString("");
        assertThat(GtidSet.parse("0-1-9,1-1-3").before(Gtid.parse("0-1-9"))).hasToString("0-1-8,1-1-3");
    }
}
