package dev.literatim.config;

import java.security.cert.CertificateException;

/** Why a server's certificate was not accepted. The message reads on from "the certificate". */
final class CertificateFault extends CertificateException {
    private static final long serialVersionUID = 1;

    enum Kind {
        UNKNOWN_AUTHORITY,
        OUT_OF_DATE,
        OTHER_HOST
    }

    private final Kind kind;

    CertificateFault(Kind kind, String message, CertificateException cause) {
        super(message, cause);
        this.kind = kind;
    }

    Kind kind() {
        return kind;
    }
}
