package dev.literatim.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.search.Search;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class VitessRelationsIT {
    @Test
    @Tag(Matrix.FULL)
    void textsAreJoinedByTheShardsCollation() {
        String[] rules = {"--nest", "p.children=c(id) by name", "--embed", "c.parent=p(n) by name"};
        try (Search search = new Search();
                StandInVitess vitess = StandInVitess.of(search.rig, 1)) {
            vitess.shard(0).prepare("""
                CREATE TABLE p (name VARCHAR(9) PRIMARY KEY, n INT) CHARSET latin1 COLLATE latin1_german2_ci;
                CREATE TABLE c (id INT PRIMARY KEY, name VARCHAR(9)) CHARSET latin1 COLLATE latin1_german2_ci;
                INSERT INTO p VALUES ('Straße', 1), ('José', 2);
                INSERT INTO c VALUES (1, 'STRASSE'), (2, 'jose  '), (3, 'Strase')""");
            search.rig.catchUp(rules);
            vitess.shard(0).change("INSERT INTO c VALUES (4, 'JOSÈ'); UPDATE p SET n = n + 10");
            search.rig.catchUp(rules);

            assertThat(search.documents("c").values())
                    .map(child -> child.at("/parent/n").asInt())
                    .containsExactly(11, 12, 0, 12);
            assertThat(search.documents("p").values())
                    .map(parent -> parent.get("children").findValuesAsText("id"))
                    .containsExactly(List.of("2", "4"), List.of("1"));
        }
    }
}
