package dev.literatim.query;

import dev.literatim.bytes.Bytes;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Layout;
import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Refusal;
import dev.literatim.text.CodePage;
import dev.literatim.text.Transcoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The source's character sets, each asked for when it is first needed. Threads may share one. */
public final class SourceCharacterSets implements CharacterSets {
    private static final Pattern PLAIN_NAME = Pattern.compile("\\w+");

    private final Supplier<Queries> server;
    private final Map<Integer, Collation> byId = new HashMap<>();
    private final Map<String, Collation> defaults = new HashMap<>();
    private final Map<String, Integer> widths = new HashMap<>();
    private final Map<String, CodePage> pages = new HashMap<>();
    private final Map<String, Transcoder> transcoders = new HashMap<>();

    public SourceCharacterSets(Supplier<Queries> server) {
        this.server = server;
    }

    private void list() {
        if (!defaults.isEmpty()) {
            return;
        }
        try (Queries source = server.get()) {
            // From 10.10, MariaDB gives many collations an id only for each character set that they apply to.
            String collations = source.version().mariaDb() && source.version().number() >= 101_000
                    ? "SELECT id, full_collation_name FROM information_schema.collation_character_set_applicability"
                    : "SELECT id, collation_name FROM information_schema.collations";
            source.rows(collations).forEach(row -> byId.put(Integer.parseInt(row.get(0)), Collation.named(row.get(1))));
            for (List<String> row :
                    source.rows("SELECT default_collate_name, maxlen FROM information_schema.character_sets")) {
                Collation usual = Collation.named(row.get(0));
                widths.put(usual.charset(), Integer.parseInt(row.get(1)));
                defaults.put(usual.charset(), usual);
            }
        }
    }

    public synchronized Optional<Collation> collation(int id) {
        list();
        return Optional.ofNullable(byId.get(id));
    }

    @Override
    public synchronized Collation defaultCollation(String charset) {
        list();
        return listed(defaults, charset);
    }

    @Override
    public synchronized int maxBytes(String charset) {
        list();
        return listed(widths, charset);
    }

    private static <T> T listed(Map<String, T> facts, String charset) {
        T fact = facts.get(charset);
        if (fact == null || !PLAIN_NAME.matcher(charset).matches()) {
            throw new Refusal("The source does not list the character set " + charset
                    + ", so text in it cannot be read. Convert the column, or leave its table out with --exclude.");
        }
        return fact;
    }

    @Override
    public synchronized @Nullable String decode(String charset, byte[] bytes) {
        Bytes utf8 = new Bytes();
        return transcoder(charset).toUtf8(bytes, 0, bytes.length, utf8) ? utf8.toString() : null;
    }

    @Override
    public synchronized byte @Nullable [] encode(String charset, String text) {
        return transcoder(charset).encode(text);
    }

    public synchronized Transcoder transcoder(String charset) {
        return transcoders.computeIfAbsent(
                charset,
                name -> Transcoder.forUnicode(name).orElseGet(() -> page(name).transcoder()));
    }

    /** A schema version, with the code pages that a decoder needs for it. */
    public synchronized BatchHeader.SchemaVersion announce(Layout layout) {
        List<CodePage> needed = layout.table().columns().stream()
                .map(Column::type)
                .filter(type -> type.collation() != null)
                .map(ColumnType::charset)
                .distinct()
                .filter(charset -> Transcoder.forUnicode(charset).isEmpty())
                .map(this::page)
                .toList();
        return new BatchHeader.SchemaVersion(layout, needed);
    }

    private CodePage page(String charset) {
        int width = maxBytes(charset);
        return pages.computeIfAbsent(charset, name -> {
            try (Queries source = server.get()) {
                return CodePages.read(source, name, width);
            }
        });
    }
}
