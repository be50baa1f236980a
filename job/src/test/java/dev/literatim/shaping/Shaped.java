package dev.literatim.shaping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Outcome;
import dev.literatim.Rig;
import java.util.Arrays;
import java.util.List;

/** A pipeline whose every command has the same shaping options. */
final class Shaped implements AutoCloseable {
    final Rig rig;
    private String[] options;

    Shaped(Rig rig, String... options) {
        this.rig = rig;
        use(options);
    }

    void use(String... others) {
        options = Arrays.stream(others).map(rig::named).toArray(String[]::new);
    }

    String[] options() {
        return options.clone();
    }

    Outcome command(String name, String... more) {
        return rig.command(
                name, List.of(options), Arrays.stream(more).map(rig::named).toList());
    }

    /** Runs SQL on the source, catches up and verifies. Returns what the run said. */
    String after(String sql) {
        rig.sql(sql);
        return catchUp();
    }

    String catchUp() {
        String said = rig.catchUp(options);
        assertThat(command("verify").expect(0)).contains("every value is equal");
        return said;
    }

    String refusalAfter(String sql) {
        rig.sql(sql);
        return rig.refusal(options);
    }

    List<String> columnsOf(String table) {
        return rig.copy(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = '@DB@' AND table_name = '"
                        + table + "' ORDER BY ordinal_position");
    }

    /** The rows, without the database's name in those of shards. */
    List<String> rows(String query) {
        return rig.copy(query).stream()
                .map(row -> row.replace(rig.database + ".", ""))
                .toList();
    }

    @Override
    public void close() {
        rig.close();
    }
}
