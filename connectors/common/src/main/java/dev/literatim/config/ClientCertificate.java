package dev.literatim.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Refusal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;

/**
 * The PEM files with which a connection proves who it is. They are read for each connection, and may be one file.
 *
 * @param chain the certificate, followed by any authorities between it and the one that the server trusts
 */
public record ClientCertificate(String chain, String key) implements Serializable {
    private static final Pattern KEY =
            Pattern.compile("-----BEGIN (?<bare>RSA |EC )?PRIVATE KEY-----(?<body>[A-Za-z0-9+/=\\s]+)-----END");
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----");
    private static final char[] UNPROTECTED = {};
    private static final int SEQUENCE = 0x30;
    private static final int INTEGER = 0x02;
    private static final int OCTET_STRING = 0x04;

    /** The option is the one whose URL names the files. */
    KeyManager[] managers(String option) {
        try {
            Certificate[] certificates = certificates();
            X509Certificate own = (X509Certificate) certificates[0];
            PrivateKey secret = privateKey(own.getPublicKey());
            requireInDate(own, option);
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setKeyEntry("client", secret, UNPROTECTED, certificates);
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(store, UNPROTECTED);
            return factory.getKeyManagers();
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new Refusal(
                    "The client certificate in %s cannot be used: %s.%nssl-cert must name a readable PEM file of the certificate, and ssl-key one of its key without a passphrase. `openssl pkey -in OLD -out NEW` writes such a key."
                            .formatted(option, e instanceof IOException ? e : e.getMessage()),
                    e);
        }
    }

    private Certificate[] certificates() throws GeneralSecurityException, IOException {
        String blocks = CERTIFICATE
                .matcher(Files.readString(Path.of(chain), ISO_8859_1))
                .results()
                .map(MatchResult::group)
                .collect(joining("\n"));
        if (blocks.isEmpty()) {
            throw new CertificateException(chain + " holds no certificate");
        }
        return CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(blocks.getBytes(ISO_8859_1)))
                .toArray(Certificate[]::new);
    }

    /** A server would say no more than that the handshake has failed. */
    private void requireInDate(X509Certificate own, String option) {
        try {
            own.checkValidity();
        } catch (CertificateException e) {
            throw new Refusal("The client certificate in %s is valid only from %s to %s.%nRenew %s."
                    .formatted(
                            option,
                            own.getNotBefore().toInstant(),
                            own.getNotAfter().toInstant(),
                            chain));
        }
    }

    private PrivateKey privateKey(PublicKey partner) throws GeneralSecurityException, IOException {
        Matcher pem = KEY.matcher(Files.readString(Path.of(key), ISO_8859_1));
        if (!pem.find()) {
            throw new KeyException(key + " holds no key, or an encrypted one");
        }
        byte[] encoded = Base64.getMimeDecoder().decode(pem.group("body"));
        try {
            PrivateKey secret = KeyFactory.getInstance(partner.getAlgorithm())
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(pem.group("bare") == null ? encoded : pkcs8(encoded, partner)));
            if (arePair(secret, partner)) {
                return secret;
            }
        } catch (InvalidKeySpecException | SignatureException ofAnotherKind) {
            // Such a key is no more the certificate's than one of the right kind that signs differently.
        }
        throw new KeyException("the key in " + key + " does not belong to the first certificate in " + chain);
    }

    private static boolean arePair(PrivateKey secret, PublicKey partner) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA")
                .getOrDefault(partner.getAlgorithm(), partner.getAlgorithm()));
        signature.initSign(secret);
        byte[] signed = signature.sign();
        signature.initVerify(partner);
        return signature.verify(signed);
    }

    /**
     * MySQL and older OpenSSL write a key bare, and Java reads one only in the envelope of RFC 5208. That names the
     * algorithm just as the first field of the public key does.
     */
    private static byte[] pkcs8(byte[] bare, PublicKey partner) {
        byte[] info = partner.getEncoded();
        int start = 2 + (info[1] < 0 ? info[1] & 0x7F : 0);
        byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
        return der(SEQUENCE, der(INTEGER, new byte[1]), algorithm, der(OCTET_STRING, bare));
    }

    private static byte[] der(int tag, byte[]... parts) {
        int length = Stream.of(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0xFF) {
            out.write(0x82);
            out.write(length >> 8);
        } else if (length > 0x7F) {
            out.write(0x81);
        }
        out.write(length);
        Stream.of(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
