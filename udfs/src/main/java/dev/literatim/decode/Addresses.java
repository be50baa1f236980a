package dev.literatim.decode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;

/** MariaDB's UUID, INET4 and INET6, printed as the server prints them. */
final class Addresses {
    private Addresses() {}

    static void uuid(byte[] bytes, int at, int length, Bytes out) {
        out.putHex(bytes, at, 4)
                .put('-')
                .putHex(bytes, at + 4, 2)
                .put('-')
                .putHex(bytes, at + 6, 2)
                .put('-');
        out.putHex(bytes, at + 8, 2).put('-').putHex(bytes, at + 10, length - 10);
    }

    static void inet4(byte[] bytes, int at, int length, Bytes out) {
        for (int i = 0; i < length; i++) {
            (i == 0 ? out : out.put('.')).putDecimal(bytes[at + i] & 0xFF);
        }
    }

    static void inet6(byte[] bytes, int at, int length, Bytes out) {
        int groups = length / 2;
        int gapStart = -1;
        int gapLength = 0;
        for (int i = 0, run = 0; i < groups; i++) {
            run = group(bytes, at, i) == 0 ? run + 1 : 0;
            if (run > gapLength) {
                gapLength = run;
                gapStart = i + 1 - run;
            }
        }
        boolean holdsInet4 = gapStart == 0 && (gapLength == 6 || (gapLength == 5 && group(bytes, at, 5) == 0xFFFF));
        for (int i = 0; i < groups; i++) {
            if (i == gapStart) {
                (i == 0 ? out.put(':') : out).put(':');
                i += gapLength - 1;
            } else if (i == 6 && holdsInet4) {
                inet4(bytes, at + 12, 4, out);
                return;
            } else {
                putGroup(group(bytes, at, i), out);
                if (i < groups - 1) {
                    out.put(':');
                }
            }
        }
    }

    private static int group(byte[] bytes, int at, int number) {
        return (int) Cursor.bigEndian(bytes, at + 2 * number, 2);
    }

    private static void putGroup(int group, Bytes out) {
        for (int shift = (31 - Integer.numberOfLeadingZeros(group | 1)) / 4 * 4; shift >= 0; shift -= 4) {
            out.put(Character.forDigit((group >> shift) & 15, 16));
        }
    }
}
