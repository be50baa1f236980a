package dev.literatim.sink.iceberg;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.catalog.StateJson;
import dev.literatim.schema.Column;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The schema under which a table's rows are written. Its fields are in the order of the source's columns.
 *
 * @param schemaJson in Iceberg's own form
 * @param specJson its partition spec, with the ids that the table has or will give it
 * @param key the ids of the fields that identify a row; empty for a table without a key
 * @param lastFieldId the highest that the table has ever had, since an old file may have values under it
 * @param keepsDeleted a new row may find its key among the deleted ones
 * @param versions it is a history, whose key identifies a row among those that are open
 * @param written the places of the fields that one source table's cells go to; empty if those are all, in order
 */
record TableShape(
        TableName name,
        String schemaJson,
        String specJson,
        String orderJson,
        List<Integer> key,
        int lastFieldId,
        boolean keepsDeleted,
        boolean versions,
        List<Integer> written) {
    TableShape(
            TableName name, String schemaJson, String specJson, String orderJson, List<Integer> key, int lastFieldId) {
        this(name, schemaJson, specJson, orderJson, key, lastFieldId, false, false, List.of());
    }

    static String recordKey(TableName name) {
        return "shape/" + StateJson.writeText(name);
    }

    /**
     * A column that is kept for old rows keeps its type too, whatever the options would make of it now.
     *
     * @param held gives the field that a column goes on in, or null for a new one
     */
    private static TableShape of(
            Table table, IcebergFormat format, int lastFieldId, Function<Column, Types.@Nullable NestedField> held) {
        List<Types.NestedField> fields = new ArrayList<>();
        int last = lastFieldId;
        for (Column column : table.columns()) {
            Types.NestedField field = held.apply(column);
            Type type = format.typeOf(column);
            fields.add(Types.NestedField.optional(
                    field == null ? ++last : field.fieldId(),
                    column.name(),
                    field == null || TypeUtil.isPromotionAllowed(field.type(), type.asPrimitiveType())
                            ? type
                            : field.type()));
        }
        Schema schema = new Schema(fields);
        FileLayout layout = format.layoutOf(table.name());
        return new TableShape(
                table.name(),
                SchemaParser.toJson(schema),
                PartitionSpecParser.toJson(layout.spec(schema)),
                SortOrderParser.toJson(layout.sortOrder(schema)),
                IntStream.of(table.positionsOf(ShapedColumns.sourceKey(table)))
                        .mapToObj(i -> fields.get(i).fieldId())
                        .toList(),
                last,
                ShapedColumns.keepsDeleted(table),
                ShapedColumns.holdsVersions(table),
                List.of());
    }

    /** Its ids are those that a catalog gives to a new table. */
    static TableShape fresh(Table table, IcebergFormat format) {
        return of(table, format, 0, column -> null);
    }

    /**
     * For rows that replace all of an Iceberg table's. A field keeps its id if older snapshots can still be read by it.
     */
    static TableShape replacing(TableMetadata held, int lastFieldId, Table table, IcebergFormat format) {
        TableShape shape = of(table, format, Math.max(lastFieldId, held.lastColumnId()), column -> {
            Types.NestedField field = held.schema().asStruct().field(column.name());
            return field != null
                            && TypeUtil.isPromotionAllowed(
                                    field.type(), format.typeOf(column).asPrimitiveType())
                    ? field
                    : null;
        });
        return shape.withSpec(numberedFor(held, shape.spec()));
    }

    /** A table uses a spec's id again for the same spec, and a partition field's for the same field. */
    private static String numberedFor(TableMetadata held, PartitionSpec wanted) {
        Optional<PartitionSpec> same =
                held.specs().stream().filter(wanted::compatibleWith).findFirst();
        if (same.isPresent()) {
            return PartitionSpecParser.toJson(same.get());
        }
        ObjectNode spec = StateJson.read(PartitionSpecParser.toJson(wanted), ObjectNode.class);
        spec.put("spec-id", Collections.max(held.specsById().keySet()) + 1);
        for (int i = 0; i < wanted.fields().size(); i++) {
            PartitionField field = wanted.fields().get(i);
            ((ObjectNode) spec.get("fields").get(i))
                    .put(
                            "field-id",
                            held.specs().stream()
                                    .flatMap(former -> former.fields().stream())
                                    .filter(former -> former.sourceId() == field.sourceId()
                                            && former.transform()
                                                    .toString()
                                                    .equals(field.transform().toString()))
                                    .map(PartitionField::fieldId)
                                    .findFirst()
                                    .orElse(held.lastAssignedPartitionId() + 1 + i));
        }
        return spec.toString();
    }

    private TableShape withSpec(String json) {
        return new TableShape(name, schemaJson, json, orderJson, key, lastFieldId, keepsDeleted, versions, written);
    }

    /** For the rows of one member of the union that this is the shape of. */
    TableShape writtenBy(UnionTable union, UnionTable.Member member) {
        List<Column> columns = union.table().columns();
        List<Integer> places = member.columns().stream()
                .map(id -> columns.indexOf(union.table().column(id)))
                .toList();
        boolean whole = places.equals(IntStream.range(0, columns.size()).boxed().toList());
        return new TableShape(
                name,
                schemaJson,
                specJson,
                orderJson,
                key,
                lastFieldId,
                keepsDeleted,
                versions,
                whole ? List.of() : places);
    }

    /** The later shape of the same table, for the rows that this one was made for. */
    TableShape within(TableShape later) {
        List<Types.NestedField> own = schema().columns();
        List<Integer> ids = later.schema().columns().stream()
                .map(Types.NestedField::fieldId)
                .toList();
        List<Integer> places = writtenPlaces()
                .mapToObj(place -> ids.indexOf(own.get(place).fieldId()))
                .toList();
        return new TableShape(
                name,
                later.schemaJson,
                later.specJson,
                later.orderJson,
                key,
                later.lastFieldId,
                keepsDeleted,
                versions,
                places);
    }

    IntStream writtenPlaces() {
        return written.isEmpty()
                ? IntStream.range(0, schema().columns().size())
                : written.stream().mapToInt(place -> place);
    }

    /** With its own fields, which identify its rows if there is no key, in the types that the files have by now. */
    TableShape promotedAs(TableShape later) {
        Schema now = later.schema();
        Schema promoted = new Schema(schema().columns().stream()
                .map(field -> Types.NestedField.optional(
                        field.fieldId(),
                        field.name(),
                        Objects.requireNonNullElse(now.findType(field.fieldId()), field.type())))
                .toList());
        return new TableShape(
                name,
                SchemaParser.toJson(promoted),
                specJson,
                orderJson,
                key,
                lastFieldId,
                keepsDeleted,
                versions,
                written);
    }

    /** As {@link #altered}, with the partitions that the user's rule gives now. */
    TableShape evolved(Table before, Table after, IcebergFormat format, Optional<TableMetadata> held) {
        TableShape next = altered(before, after, format);
        PartitionSpec wanted = format.layoutOf(name).spec(next.schema());
        return held.map(metadata -> next.withSpec(numberedFor(metadata, wanted)))
                .orElse(next);
    }

    /** For a table that is only to be dropped. */
    static TableShape unknown(TableName name) {
        return new TableShape(name, "", "", "", List.of(), 0);
    }

    /** Each column keeps its field, whatever its name and place have become. */
    TableShape altered(Table before, Table after, IcebergFormat format) {
        List<Types.NestedField> fields = schema().columns();
        return of(
                        after,
                        format,
                        lastFieldId,
                        column -> before.findColumn(column.id())
                                .map(former -> fields.get(before.columns().indexOf(former)))
                                .orElse(null))
                .withSpec(specJson);
    }

    Schema schema() {
        return SchemaParser.fromJson(schemaJson);
    }

    PartitionSpec spec() {
        return PartitionSpecParser.fromJson(schema(), specJson);
    }

    SortOrder order() {
        return SortOrderParser.fromJson(schema(), orderJson);
    }

    /** The place of a column that shaping adds. */
    int placeOf(String column) {
        Schema all = schema();
        return all.columns().indexOf(all.asStruct().field(column));
    }

    /** The fields that a {@link RowKey} is made of, in order. */
    Schema identity() {
        Schema all = schema();
        return key.isEmpty() ? all : new Schema(key.stream().map(all::findField).toList());
    }

    /** Comments on columns, and the like, are the users' own. */
    boolean matches(Schema held) {
        Function<Schema, List<String>> fields = schema -> schema.columns().stream()
                .map(field -> field.fieldId() + " " + field.name() + " " + field.type())
                .toList();
        return fields.apply(held).equals(fields.apply(schema()));
    }
}
