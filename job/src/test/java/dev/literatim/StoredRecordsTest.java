package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.StateJson;
import dev.literatim.connector.ControlRecord;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Names in the code that are also names in what users have stored, which a renaming must leave as they are. */
class StoredRecordsTest {
    @ParameterizedTest
    @CsvFileSource(resources = "/formats/1/records.tsv", delimiter = '\t', quoteCharacter = '^')
    void aRecordOfVersion1IsReadWhole(String type, String json) throws ClassNotFoundException {
        Object record = StateJson.read(json, Class.forName("dev.literatim." + type));

        assertThat(StateJson.read(StateJson.write(record), JsonNode.class))
                .isEqualTo(StateJson.read(json, JsonNode.class));
    }

    @Test
    void schemaOperationsAreStoredUnderTheirClassNames() {
        assertThat(SchemaOperation.class.getPermittedSubclasses())
                .extracting(Class::getSimpleName)
                .contains("Create", "Alter", "Rename", "Truncate", "Drop", "BeginCopy", "AbandonCopy", "FinishCopy");
    }

    @Test
    void controlRecordsAreStoredUnderTheirClassNames() {
        assertThat(ControlRecord.class.getPermittedSubclasses())
                .extracting(kind -> ControlRecord.nameOf(kind.asSubclass(ControlRecord.class)))
                .contains("options", "keptwhole", "failure", "hold", "cutover", "unlogged", "setaside", "verified");
    }

    @ParameterizedTest
    @ValueSource(strings = {"change.BatchSerializer$Snapshot", "api.ChangeSerializer$Snapshot"})
    void savepointsNameTheSerializersSnapshots(String type) throws ClassNotFoundException {
        assertThat(Class.forName("dev.literatim." + type)).isAssignableTo(TypeSerializerSnapshot.class);
    }
}
