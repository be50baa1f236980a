package dev.literatim.encode;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.io.Serializable;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column of a {@link PremadeTable}, beside the source's column as that was when the job first met the two.
 *
 * @param family the source's. A conversion lasts for as long as that stays
 * @param sourceType a narrower type stays only until the source changes this, and is then widened like the job's own
 * @param type as the target prints it
 * @param labels null unless it is an enum type
 * @param folds its collation takes different values for equal
 */
public record PremadeColumn(
        String name,
        DataType.Family family,
        String sourceType,
        String type,
        @Nullable List<String> labels,
        boolean folds)
        implements Serializable {

    public static PremadeColumn of(Column source, String type, @Nullable List<String> labels, boolean folds) {
        return new PremadeColumn(source.name(), source.type().family(), size(source.type()), type, labels, folds);
    }

    private static String size(ColumnType type) {
        return type.base().sqlName() + "(" + type.length() + "," + type.scale() + ")"
                + (type.unsigned() ? " unsigned" : "") + " of "
                + String.join(",", type.members()).length();
    }

    /** Whether the source's column is as it was. */
    boolean madeFor(ColumnType source) {
        return sourceType.equals(size(source));
    }

    public PremadeColumn withName(String changed) {
        return new PremadeColumn(changed, family, sourceType, type, labels, folds);
    }

    public PremadeColumn withType(String changed, @Nullable List<String> itsLabels, boolean nowFolds) {
        return new PremadeColumn(name, family, sourceType, changed, itsLabels, nowFolds);
    }

    /** The conversion that its type calls for, unless there is none, or only the user can know which. */
    Optional<Conversion> conversion(ColumnType source) {
        if (source.family() != family) {
            return Optional.empty();
        }
        PostgresType parsed = PostgresType.parse(type);
        Optional<Conversion.Kind> kind = labels != null
                ? Optional.of(Conversion.Kind.ENUM)
                : Arrays.stream(Conversion.Kind.values())
                        .filter(one ->
                                one != Conversion.Kind.ENUM && one.toString().equals(parsed.kind()))
                        .findFirst();
        boolean onlyNarrows = PostgresType.INTEGERS.contains(parsed.name()) && family == DataType.Family.INTEGER;
        boolean isText = parsed.kind().equals("text") && source.collation() != null;
        return kind.filter(one -> one.takes(source) && !isText && (!onlyNarrows || madeFor(source)))
                .map(one -> new Conversion(one, one.hasOwnName() ? type : one.sqlType(), ZoneOffset.UTC));
    }
}
