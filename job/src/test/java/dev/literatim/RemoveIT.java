package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code remove} does beyond the targets' contract. */
class RemoveIT {
    private static final String SCHEMAS =
            "SELECT schema_name FROM information_schema.schemata WHERE schema_name = '@DB@_control'";
    private static final String[] CONTROL = {"--control-schema", "@DB@_control"};

    private static Outcome named(Rig rig, String name, String command, Object... options) {
        List<String> arguments = new ArrayList<>(rig.arguments(command, options));
        arguments.set(arguments.indexOf("--name") + 1, name);
        arguments.set(
                arguments.indexOf("--state-dir") + 1, rig.folder.resolve(name).toString());
        return Outcome.of(arguments);
    }

    @EachSqlTarget
    @OnlyInFull("MYSQL84")
    void theControlSchemaGoesWithTheLastPipeline(Flavor flavor) {
        try (Rig rig = Rig.into(flavor)) {
            rig.sql("CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b LIKE a; INSERT INTO a VALUES (1)");
            for (String table : List.of("a", "b")) {
                named(rig, table, "run", "--until", "caught-up", "--include", table, List.of(CONTROL))
                        .expect(0);
            }

            named(rig, "a", "remove", "--yes", List.of(CONTROL)).expect(0);
            assertThat(rig.copy("SELECT DISTINCT pipeline FROM @DB@_control.literatim_tables"))
                    .containsExactly("b");
            named(rig, "a", "remove", "--yes", List.of(CONTROL)).expect(1);

            named(rig, "b", "remove", "--yes", List.of(CONTROL)).expect(0);
            assertThat(rig.copy(SCHEMAS)).isEmpty();
            rig.assertEqual();
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void aControlSchemaThatHoldsSomethingElseStays(Flavor flavor) {
        try (Rig rig = Rig.into(flavor)) {
            rig.fill(1);
            rig.catchUp(CONTROL);
            rig.inTarget(
                    flavor == Flavor.POSTGRES
                            ? "CREATE FUNCTION @DB@_control.f() RETURNS int RETURN 1"
                            : "CREATE PROCEDURE @DB@_control.f() SELECT 1");

            assertThat(rig.command("remove", "--yes", List.of(CONTROL)).expect(0))
                    .contains("_control stays");
            assertThat(rig.copy(SCHEMAS)).hasSize(1);
            assertThat(rig.copy("SELECT 1 FROM information_schema.tables WHERE table_schema = '@DB@_control'"))
                    .isEmpty();
        }
    }

    @Tag(Matrix.FULL)
    @Test
    void anApplicationsForeignKeyIsPutBackUnlessAnotherPipelineWritesToItsTable() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            String key = "SELECT conname FROM pg_constraint WHERE contype = 'f' AND conrelid = '@DB@.c'::regclass";
            rig.sql(
                    "CREATE TABLE p (id INT PRIMARY KEY); CREATE TABLE c (id INT PRIMARY KEY, p INT); INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 1)");
            rig.inTarget(
                    "CREATE SCHEMA @DB@ AUTHORIZATION copier",
                    "SET ROLE copier",
                    "CREATE TABLE @DB@.p (id int PRIMARY KEY)",
                    "CREATE TABLE @DB@.c (id int PRIMARY KEY, p int CONSTRAINT tie REFERENCES @DB@.p)");
            rig.catchUp(CONTROL);
            named(rig, "heir", "run", "--until", "caught-up", "--overwrite", List.of(CONTROL))
                    .expect(0);
            assertThat(rig.copy(key)).isEmpty();

            assertThat(rig.command("remove", "--yes", List.of(CONTROL)).expect(0))
                    .contains("stays aside until the cut-over of the pipeline 'heir'");
            assertThat(rig.copy(key)).isEmpty();

            named(rig, "heir", "remove", "--yes", List.of(CONTROL)).expect(0);
            assertThat(rig.copy(key)).containsExactly("tie");
        }
    }

    @Tag(Matrix.FULL)
    @Test
    void aRecordedChangeThatTheTargetRejectsDoesNotHoldItUp() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
            rig.catchUp(CONTROL);
            rig.inTarget("ALTER TABLE @DB@.t ADD CHECK (v >= id)");
            rig.sql("ALTER TABLE t DROP v");
            rig.refusal(CONTROL);

            assertThat(rig.command("remove", "--yes", List.of(CONTROL)).expect(0))
                    .contains("has not taken this change");
            assertThat(rig.copy(SCHEMAS)).isEmpty();
        }
    }

    @Tag(Matrix.FULL)
    @Test
    void standardOutputsStateFolderGoesOnceItsProcessHas() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.targetUrl = "-";
            rig.fill(1);
            Job job = rig.launch();
            job.await("it is live", () -> rig.command("status").printed().contains("live"));
            assertThat(rig.command("remove", "--yes").expect(1)).contains("A job is running");
            rig.kill();

            assertThat(rig.command("remove", "--yes", "--json")
                            .json(0)
                            .get("removed")
                            .asBoolean())
                    .isTrue();
            assertThat(rig.stateFolder()).doesNotExist();
        }
    }
}
