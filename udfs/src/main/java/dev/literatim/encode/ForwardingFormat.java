package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.TableName;
import java.util.Map;

/** A format that stands in front of a target's own. Whatever does not depend on a table is as that one has it. */
public interface ForwardingFormat extends Format {
    Format format();

    @Override
    default boolean holdsTables() {
        return format().holdsTables();
    }

    @Override
    default boolean followsCascades() {
        return format().followsCascades();
    }

    @Override
    default boolean editsJson() {
        return format().editsJson();
    }

    @Override
    default boolean keepsJsonTypes() {
        return format().keepsJsonTypes();
    }

    @Override
    default boolean losesDroppedColumns() {
        return format().losesDroppedColumns();
    }

    @Override
    default boolean commitsRarely() {
        return format().commitsRarely();
    }

    @Override
    default boolean followsRenames() {
        return format().followsRenames();
    }

    @Override
    default Map<String, TableName> tablesNamed() {
        return format().tablesNamed();
    }

    @Override
    default void endTransaction(Cursor changes, Bytes out) {
        format().endTransaction(changes, out);
    }
}
