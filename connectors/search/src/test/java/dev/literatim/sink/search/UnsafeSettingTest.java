package dev.literatim.sink.search;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnsafeSettingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"settings":{"translog":{"durability":"ASYNC"}}}                       | index.translog.durability
            {"settings":{"index.translog.durability":"REQUEST"}}                   | ''
            {"settings":{"index":{"default_pipeline":"_none","mode":"standard"}}}  | ''
            {"settings":{"final_pipeline":null}}                                   | ''
            {"settings":{"final_pipeline":"false"}}                                | index.final_pipeline
            {"settings":{"index":{"derived_source.enabled":true}}}                 | index.derived_source.enabled
            {"settings":{"derived_source.enabled":"false","mode":"time_series"}}   | index.mode
            {"mappings":{"_source":{"mode":"synthetic"}}}                          | _source
            {"mappings":{"_source":{"excludes":"secret"}}}                         | _source
            {"mappings":{"_source":{"enabled":"false"}}}                           | _source
            {"mappings":{"_source":{"enabled":true,"excludes":[]},"dynamic":false}} | ''
            """)
    void isFoundHoweverItIsSpelled(String json, String name) throws IOException {
        JsonNode body = Client.JSON.readTree(json);

        assertThat(UnsafeSetting.in(IndexBody.settings(body), body.path("mappings")))
                .map(UnsafeSetting::name)
                .containsExactly(name.isEmpty() ? new String[0] : new String[] {name});
    }
}
