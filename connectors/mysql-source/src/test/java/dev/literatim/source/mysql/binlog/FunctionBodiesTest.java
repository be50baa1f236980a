package dev.literatim.source.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FunctionBodiesTest {
    private static final String BOTH = "BEGIN UPDATE `T` SET id = 1; replace INTO t (id) VALUES (2); END";

    private static FunctionBodies.Routine function(String body) {
        return new FunctionBodies.Routine("f", false, body);
    }

    private static FunctionBodies.Routine procedure(String name, String body) {
        return new FunctionBodies.Routine(name, true, body);
    }

    private static boolean suspect(String table, FunctionBodies.Routine... routines) {
        return new FunctionBodies(List.of(routines)).mayUpdateAndReplace(table);
    }

    @Test
    void onlyATableThatAFunctionNamesIsInDoubt() {
        assertThat(suspect("t", function(BOTH))).isTrue();
        assertThat(suspect("in", function(BOTH))).isFalse();
        assertThat(suspect("a`b", function("UPDATE `a``b` SET id = 1; /*!50000REPLACE*/ v VALUES (1)")))
                .isTrue();
    }

    @Test
    void theStringFunctionIsNoStatement() {
        assertThat(suspect("t", function("UPDATE t SET v = REPLACE (v, 'a', 'b'), w = REGEXP_REPLACE(w, 'a', 'b')")))
                .isFalse();
    }

    @Test
    void aProcedureCountsOnlyIfAFunctionCanReachIt() {
        assertThat(suspect("t", procedure("deep", BOTH), function("RETURN 1"))).isFalse();
        assertThat(suspect("t", procedure("deep", BOTH), procedure("P", "CALL d.deep()"), function("CALL p; RETURN 1")))
                .isTrue();
    }

    @Test
    void theUpdateAndTheReplaceMayBeInTwoFunctions() {
        assertThat(suspect("t", function("UPDATE t SET id = 1"), function("REPLACE view_of_it VALUES (1)")))
                .isTrue();
    }
}
