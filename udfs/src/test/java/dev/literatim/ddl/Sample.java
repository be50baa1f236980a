package dev.literatim.ddl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import java.nio.charset.Charset;
import java.util.Map;

/** Statements on a server that has a few character sets, for which Java's are near enough. */
public record Sample(ServerVersion server, long sqlMode, String charset) {
    static final long STRICT = 1L << 21;
    public static final Sample MYSQL = new Sample(new ServerVersion(false, 80_407), STRICT, "utf8mb4");
    static final Sample MARIADB = new Sample(new ServerVersion(true, 101_114), STRICT, "utf8mb4");
    static final Collation DEFAULT = Collation.named("utf8mb4_general_ci");

    private static final Map<String, Charset> FORMS = Map.of(
            "utf8mb4",
            UTF_8,
            "utf8mb3",
            UTF_8,
            "binary",
            UTF_8,
            "latin1",
            ISO_8859_1,
            "sjis",
            Charset.forName("Shift_JIS"));
    private static final CharacterSets CHARSETS = new CharacterSets() {
        @Override
        public Collation defaultCollation(String charset) {
            if (!FORMS.containsKey(charset)) {
                throw new Refusal("not listed");
            }
            return charset.equals("binary") ? Collation.BINARY : Collation.named(charset + "_general_ci");
        }

        @Override
        public int maxBytes(String charset) {
            return Map.of("utf8mb4", 4, "utf8mb3", 3, "sjis", 2).getOrDefault(charset, 1);
        }

        @Override
        public String decode(String charset, byte[] bytes) {
            return new String(bytes, FORMS.get(charset));
        }

        @Override
        public byte[] encode(String charset, String text) {
            return FORMS.get(charset).newEncoder().canEncode(text) ? text.getBytes(FORMS.get(charset)) : null;
        }
    };

    public Statement parse(String sql) {
        return Ddl.parse(
                sql.getBytes(FORMS.get(charset)),
                new Session(server, CHARSETS, "d", sqlMode, charset, charset, DEFAULT, null, "+02:00", true, false));
    }

    public Table table(String columns) {
        return ((Statement.CreateTable) parse("CREATE TABLE t (" + columns + ")"))
                .definition()
                .apply(DEFAULT);
    }

    Altered alter(Table table, String clauses) {
        return ((Statement.AlterTable) parse("ALTER TABLE t " + clauses))
                .change()
                .apply(table, DEFAULT);
    }
}
