package dev.literatim.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LinkTest {
    private final AtomicInteger opened = new AtomicInteger();
    private final List<Integer> closed = new ArrayList<>();
    private final Link<Integer> link = new Link<>("source", opened::incrementAndGet, closed::add);

    @Test
    void aConnectionThatWasCutIsReplacedWithoutAnAlarm() {
        link.ask(Optional::of);
        assertThat(link.ask(connection -> {
                    if (connection == 1) {
                        throw new RetriableException("Cut.", null);
                    }
                    return Optional.of(connection);
                }))
                .hasValue(2);
        assertThat(closed).containsExactly(1);
        assertThat(link.trouble(System.nanoTime())).isEmpty();
    }

    @Test
    void aFailureLastsUntilTheNextAnswerAndOnlyOurOwnWordsShow() {
        link.ask(connection -> {
            throw new IllegalStateException("jdbc:x://user:s3cr@host");
        });
        assertThat(link.trouble(System.nanoTime())).hasValue("The source cannot be asked. --verbose shows why.");
        link.ask(Optional::of);
        assertThat(link.trouble(System.nanoTime())).isEmpty();
    }

    @Test
    void aServerThatIsSilentForLongIsOutOfReach() {
        long later = System.nanoTime() + Duration.ofHours(1).toNanos();
        assertThat(link.ask(connection -> link.trouble(later)))
                .get()
                .asString()
                .startsWith("The source has not answered for 3");
        assertThat(link.trouble(later)).isEmpty();
    }
}
