package dev.literatim.sink.search;

import dev.literatim.schema.RetriableException;
import java.net.URI;
import java.util.function.BiConsumer;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** Signs requests to Amazon OpenSearch Service with SigV4, as whoever AWS's usual chain of credentials finds. */
final class AwsSigner implements AutoCloseable {
    private static final String SERVICE = "es";

    private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
    private final DefaultCredentialsProvider credentials =
            DefaultCredentialsProvider.builder().build();
    private final String region;

    AwsSigner(String region) {
        this.region = region;
    }

    /** Hands over every header that the request must carry, with Host spelled as it was signed. */
    void sign(String method, URI uri, byte[] body, BiConsumer<String, String> headers) {
        signer.sign(signing -> signing.identity(identity())
                        .request(SdkHttpRequest.builder()
                                .method(SdkHttpMethod.fromValue(method))
                                .uri(uri)
                                .build())
                        .payload(ContentStreamProvider.fromByteArrayUnsafe(body))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, SERVICE)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region))
                .request()
                .forEachHeader((name, values) -> values.forEach(value -> headers.accept(name, value)));
    }

    private AwsCredentials identity() {
        try {
            return credentials.resolveCredentials();
        } catch (SdkException e) {
            throw new RetriableException(
                    "There are no AWS credentials to sign with.\nSet AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give the machine a role. --verbose shows what was tried.",
                    e);
        }
    }

    @Override
    public void close() {
        credentials.close();
    }
}
