package dev.literatim.search;

import static dev.literatim.search.Search.T;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AwsSigningIT {
    /** These come first in AWS's chain of credentials, so nothing further down it is asked. */
    private static final Map<String, String> PROPERTIES = Map.of(
            "aws.accessKeyId", AwsGateway.KEY_ID,
            "aws.secretAccessKey", AwsGateway.SECRET,
            "aws.sessionToken", AwsGateway.TOKEN,
            "aws.disableEc2Metadata", "true");

    @BeforeEach
    void giveCredentials() {
        PROPERTIES.forEach(System::setProperty);
    }

    @AfterEach
    void takeThemAway() {
        PROPERTIES.keySet().forEach(System::clearProperty);
    }

    @Test
    void everyRequestIsSignedAndADenialShowsNoSecret() throws IOException {
        try (Search search = new Search();
                AwsGateway gateway = new AwsGateway(search.server.port())) {
            search.rig.fill(600);
            search.rig.sql("CREATE TABLE `ünï+%` (id INT PRIMARY KEY); INSERT INTO `ünï+%` VALUES (1)");
            search.rig.targetUrl = "opensearch://127.0.0.1:" + gateway.port();
            String[] options = {"--aws-region", AwsGateway.REGION};
            search.rig.catchUp(options);
            search.rig.command("verify", List.of(options)).expect(0);

            search.assertHolds("t", T);
            assertThat(gateway.denied()).isEmpty();
            assertThat(search.rig.refusal("--aws-region", "us-east-1")).contains("signature", "Check --aws-region");
        }
    }
}
