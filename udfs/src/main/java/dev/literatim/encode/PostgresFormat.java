package dev.literatim.encode;

import dev.literatim.catalog.GhostNames;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Chooses each column's PostgreSQL type, and spells rows for COPY in text format. The session must be in UTC.
 *
 * @param overrides the closest match for a column wins
 * @param premade by name. Their columns' types choose conversions too
 */
public record PostgresFormat(
        ZeroDates zeroDates, Nul nul, List<TypeOverride> overrides, Map<TableName, PremadeTable> premade)
        implements Format {
    public PostgresFormat(ZeroDates zeroDates, Nul nul, List<TypeOverride> overrides) {
        this(zeroDates, nul, overrides, Map.of());
    }

    public PostgresFormat into(Collection<PremadeTable> tables) {
        return new PostgresFormat(
                zeroDates,
                nul,
                overrides,
                tables.stream().collect(Collectors.toMap(PremadeTable::name, table -> table)));
    }

    /** What becomes of a date that is not in the calendar. */
    public enum ZeroDates {
        REFUSE,
        NULL,
        MINUS_INFINITY
    }

    /** What becomes of a NUL character in text. */
    public enum Nul {
        REFUSE,
        STRIP,
        REPLACE
    }

    public String sqlType(TableName table, Column column) {
        return conversion(table, column).map(Conversion::sqlType).orElseGet(() -> losslessType(column.type()));
    }

    public boolean nullable(Column column) {
        return column.nullable() || (zeroDates == ZeroDates.NULL && holdsDates(column.type()));
    }

    private static boolean holdsDates(ColumnType type) {
        return Set.of(DataType.DATE, DataType.DATETIME, DataType.TIMESTAMP).contains(type.base());
    }

    private static String losslessType(ColumnType type) {
        return switch (type.family()) {
            case INTEGER -> integerType(8 * type.base().width() + (type.unsigned() ? 1 : 0));
            case YEAR -> "smallint";
            case DECIMAL -> "numeric(" + type.length() + "," + type.scale() + ")";
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            case BIT -> "bit(" + type.length() + ")";
            case DATE -> "date";
            case TIME -> "interval";
            case DATETIME -> "timestamp";
            case TIMESTAMP -> "timestamptz";
            case TEXT -> type.length() > 0 && !type.base().largeObject() ? "varchar(" + type.length() + ")" : "text";
            case ENUM, SET -> "text";
            case BYTES, GEOMETRY -> "bytea";
            case JSON -> "jsonb";
            case VECTOR -> "real[]";
            case UUID -> "uuid";
            case INET -> "inet";
        };
    }

    private static String integerType(int signedBits) {
        return signedBits <= 16
                ? "smallint"
                : signedBits <= 32 ? "integer" : signedBits <= 64 ? "bigint" : "numeric(20)";
    }

    /** A rule for a whole source type gives way to the type that a column was made with. */
    public Optional<Conversion> conversion(TableName table, Column column) {
        Optional<PremadeColumn> made = premade(table, column);
        Optional<TypeOverride> closest = overrides.stream()
                .filter(one -> one.closeness(table, column) > 0 && !ShapedColumns.isAdded(column))
                .filter(one -> one.namesColumn()
                        || made.isEmpty()
                        || PostgresType.parse(made.get().type())
                                .reads(one.conversion().sqlType()))
                .max(Comparator.comparingInt(one -> one.closeness(table, column)));
        if (closest.isPresent() && !closest.get().conversion().kind().takes(column.type())) {
            throw new Refusal("%s.%s is %s, which cannot become %s. Change or remove --type '%s'."
                    .formatted(
                            table,
                            column.name(),
                            column.type().base(),
                            closest.get().conversion(),
                            closest.get().typed()));
        }
        return closest.map(TypeOverride::conversion).or(() -> made.flatMap(one -> one.conversion(column.type())));
    }

    /** Refuses a rename that takes a column from under the rule that says what its values mean. */
    public void requireSameMeaning(Table before, Table after) {
        // What an online schema change has moved aside is not read again.
        if (!GhostNames.originals(after.name()).isEmpty() && !GhostNames.awaitsCutOver(after.name())) {
            return;
        }
        for (TypeOverride rule : overrides) {
            for (Column column : after.columns()) {
                if (rule.conversion().changesMeaning()
                        && rule.conversion().kind().takes(column.type())
                        && before.findColumn(column.id())
                                .filter(former -> rule.names(before.name(), former.name()))
                                .isPresent()
                        && overrides.stream()
                                .noneMatch(one -> one.names(after.name(), column.name())
                                        || (one.closeness(after.name(), column) > 0
                                                && one.conversion().equals(rule.conversion())))) {
                    throw new Refusal(
                                    "The source has renamed the column of --type '%s' to %s.%s, whose values would mean something else.%nAdd such a --type for the new name."
                                            .formatted(rule.typed(), after.name(), column.name()))
                            .aboutTarget(after.name());
                }
            }
        }
    }

    /** The rules that name a column, and none of these tables'. They are asked for only if there is such a rule. */
    public List<TypeOverride> idleRules(Supplier<List<Table>> tables) {
        List<TypeOverride> idle = new ArrayList<>(
                overrides.stream().filter(TypeOverride::namesColumn).toList());
        if (!idle.isEmpty()) {
            tables.get()
                    .forEach(table -> table.columns()
                            .forEach(column -> idle.removeIf(rule -> rule.names(table.name(), column.name()))));
        }
        return idle;
    }

    private Optional<PremadeColumn> premade(TableName table, Column column) {
        return Optional.ofNullable(premade.get(table)).flatMap(made -> made.column(column.name()));
    }

    /** The column as it was made, if each value must be tried against it. */
    private Optional<PremadeColumn> limit(TableName table, Column column) {
        return premade(table, column).filter(made -> {
            PostgresType type = PostgresType.parse(made.type());
            String own = sqlType(table, column);
            return type.reads(own)
                    && (made.labels() != null || (made.madeFor(column.type()) && !type.holds(own, column.type())));
        });
    }

    /** Whether a column of this type holds exactly each value that the job lets through. */
    public boolean fits(TableName table, Column column, String type) {
        PostgresType found = PostgresType.parse(type);
        return found.holds(sqlType(table, column), column.type())
                || limit(table, column)
                        .filter(made -> PostgresType.parse(made.type()).equals(found))
                        .isPresent();
    }

    public boolean isCitext(TableName table, Column column) {
        return conversion(table, column)
                .filter(one -> one.kind() == Conversion.Kind.CITEXT)
                .isPresent();
    }

    /** Whether the job knows that the column takes different values for equal. */
    public boolean folds(TableName table, Column column) {
        return isCitext(table, column)
                || premade(table, column).filter(PremadeColumn::folds).isPresent();
    }

    @Override
    public CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders) {
        CellEncoder spelling = conversion(table, column)
                .map(conversion -> converting(conversion, column.type(), transcoders))
                .orElseGet(() -> lossless(column.type(), transcoders));
        return premade(table, column).isEmpty()
                ? spelling
                : advisingOnTarget(
                        column.type(),
                        limit(table, column)
                                .map(made -> PostgresLimits.within(made, spelling))
                                .orElse(spelling));
    }

    /** Another --type is no remedy where the column's type is given. */
    private static CellEncoder advisingOnTarget(ColumnType type, CellEncoder encoder) {
        return new TypedEncoder(type, (cell, out) -> {
            try {
                cell.write(encoder, out);
            } catch (Unfit unfit) {
                throw unfit.remedy().equals(PostgresCells.DROP_OVERRIDE)
                        ? new Unfit(String.valueOf(unfit.getMessage()), PostgresLimits.WIDEN)
                        : unfit;
            }
        });
    }

    private CellEncoder converting(Conversion conversion, ColumnType type, Function<String, Transcoder> transcoders) {
        return switch (conversion.kind()) {
            case BOOLEAN -> PostgresCells.integer(type, 0, 1, "boolean");
            case SMALLINT -> PostgresCells.integer(type, Short.MIN_VALUE, Short.MAX_VALUE, "smallint");
            case INTEGER -> PostgresCells.integer(type, Integer.MIN_VALUE, Integer.MAX_VALUE, "integer");
            case BIGINT -> PostgresCells.integer(type, Long.MIN_VALUE, Long.MAX_VALUE, "bigint");
            case TEXT_ARRAY -> PostgresCells.labelArray(type, PostgresCells.text(nul));
            case GEOMETRY -> PostgresCells::extendedWkb;
            case BYTEA -> PostgresCells::bytea;
            case UUID ->
                type.family() == DataType.Family.TEXT
                        ? Cells.asText(type, transcoders, PostgresConversions.uuid(type))
                        : (cell, offset, length, out) -> out.putHex(cell, offset, length);
            case INET -> Cells.asText(type, transcoders, PostgresConversions.inet());
            case TIME -> PostgresConversions.timeOfDay();
            case TIMESTAMP -> lossless(type, transcoders);
            case TIMESTAMPTZ -> PostgresConversions.inZone(conversion.zone(), PostgresCells.date(zeroDates));
            case FROM_DIGITS ->
                type.family() == DataType.Family.TEXT
                        ? Cells.asText(type, transcoders, PostgresConversions.fromDigits(PostgresCells.date(zeroDates)))
                        : PostgresConversions.fromDigits(PostgresCells.date(zeroDates));
            case FROM_MICROSECONDS -> PostgresConversions.fromMicroseconds();
            case JSON, JSONB -> {
                CellEncoder json =
                        conversion.kind() == Conversion.Kind.JSON ? PostgresCells.text(nul) : PostgresCells.jsonb(nul);
                yield type.family() == DataType.Family.JSON
                        ? json
                        : Cells.asText(type, transcoders, PostgresCells.validJson(json));
            }
            case TEXT, CITEXT, ENUM ->
                switch (type.family()) {
                    case DATE, DATETIME, TIMESTAMP -> CellEncoder.VERBATIM;
                    case JSON -> Fields::escape;
                    case BYTES -> PostgresConversions.fromBytes(type, PostgresCells.text(nul));
                    default -> lossless(type, transcoders);
                };
        };
    }

    private CellEncoder lossless(ColumnType type, Function<String, Transcoder> transcoders) {
        return switch (type.family()) {
            case INTEGER, YEAR, DECIMAL, FLOAT, DOUBLE, TIME, UUID, INET -> CellEncoder.VERBATIM;
            case BIT -> PostgresCells.bitString(type.length());
            case DATE, DATETIME, TIMESTAMP -> PostgresCells.date(zeroDates);
            case TEXT, ENUM, SET -> Cells.asText(type, transcoders, PostgresCells.text(nul));
            case BYTES, GEOMETRY -> PostgresCells::bytea;
            case JSON -> PostgresCells.jsonb(nul);
            case VECTOR -> Cells.vector('{', '}');
        };
    }

    @Override
    public RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders) {
        return new SqlRowEncoder(table, cellEncoders(table, transcoders));
    }

    @Override
    public CellEncoder[] cellEncoders(Table table, Function<String, Transcoder> transcoders) {
        CellEncoder[] encoders = Format.super.cellEncoders(table, transcoders);
        for (Column column : table.keyColumns()) {
            int position = table.columns().indexOf(column);
            if (conversion(table.name(), column)
                    .filter(one -> one.kind() == Conversion.Kind.FROM_DIGITS)
                    .isPresent()) {
                encoders[position] = new PostgresFormat(ZeroDates.REFUSE, nul, overrides, premade)
                        .cellEncoder(table.name(), column, transcoders);
            } else if (holdsDates(column.type())
                    && !sqlType(table.name(), column).equals("text")) {
                encoders[position] = PostgresCells.dateInKey(zeroDates, encoders[position]);
            }
        }
        return encoders;
    }

    @Override
    public boolean holdsTables() {
        return true;
    }

    @Override
    public String choicesFor(Table table) {
        StringJoiner choices = new StringJoiner(",");
        for (Column column : table.columns()) {
            conversion(table.name(), column).ifPresent(conversion -> choices.add(column.id() + "=" + conversion));
            limit(table.name(), column)
                    .filter(made -> made.labels() == null)
                    .ifPresent(made -> choices.add(column.id() + "<" + made.type()));
            if (nullable(column) != column.nullable()) {
                choices.add(column.id() + "=null");
            }
        }
        return choices.toString();
    }

    @Override
    public boolean followsCascades() {
        return true;
    }
}
