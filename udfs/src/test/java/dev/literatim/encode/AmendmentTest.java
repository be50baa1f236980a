package dev.literatim.encode;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;

class AmendmentTest {
    @Test
    void readsOnlyTheChangedFields() {
        String large = "x".repeat(1 << 20);
        Bytes line = new Bytes().putUtf8("1\t" + large + "\ta\\tb\t\\N\n");
        assertThat(Amendment.append(line, 0, column -> column >= 2)).isTrue();
        Amendment amendment = Amendment.read(new Cursor(line.toArray()));
        ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        amendment.fields();

        long before = thread.getCurrentThreadAllocatedBytes();
        List<Fields.Field> fields = amendment.fields();
        assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(large.length());
        assertThat(fields.subList(0, 2)).allMatch(field -> field.mark() == Fields.ABSENT);
        assertThat(fields.get(2).value()).asString().isEqualTo("a\tb");
        assertThat(fields.get(3).isNull()).isTrue();
    }
}
