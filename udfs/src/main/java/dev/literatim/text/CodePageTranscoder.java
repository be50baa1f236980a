package dev.literatim.text;

import dev.literatim.bytes.Bytes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Looks characters up in a {@link CodePage}. No character's bytes begin another's, so the first match is the one. */
final class CodePageTranscoder implements Transcoder {
    private static final int NONE = -1;
    private static final int AMBIGUOUS = -2;

    private final CodePage page;
    private final int[] upToTwoBytes;
    /** Sequence in the high half, code point in the low, sorted. */
    private final long[] longer;

    private final boolean gb18030;
    private @Nullable Map<Integer, Integer> reverse;

    CodePageTranscoder(CodePage page) {
        this.page = page;
        gb18030 = page.charset().equals("gb18030");
        int[] sequences = page.sequences();
        upToTwoBytes = new int[sequences.length <= 256 ? 256 : 65536];
        Arrays.fill(upToTwoBytes, NONE);
        LongStream.Builder rest = LongStream.builder();
        for (int i = 0; i < sequences.length; i++) {
            if (sequences[i] >= 0 && sequences[i] < upToTwoBytes.length) {
                upToTwoBytes[sequences[i]] = page.codePoints()[i];
            } else {
                rest.add(((long) sequences[i] << 32) | page.codePoints()[i]);
            }
        }
        longer = rest.build().sorted().toArray();
    }

    @Override
    public boolean toUtf8(byte[] bytes, int offset, int length, Bytes out) {
        int sequence = 0;
        int taken = 0;
        for (int i = offset; i < offset + length; i++) {
            sequence = (sequence << 8) | (bytes[i] & 0xFF);
            int point = lookUp(sequence);
            if (point != NONE) {
                out.putCodePoint(point);
                sequence = 0;
                taken = 0;
            } else if (++taken == 4 || sequence == 0) {
                return false;
            }
        }
        return taken == 0;
    }

    private int lookUp(int sequence) {
        if (sequence >= 0 && sequence < upToTwoBytes.length) {
            return upToTwoBytes[sequence];
        }
        if (gb18030 && sequence >>> 24 >= 0x90) {
            return beyondBasicPlane(sequence);
        }
        int found = Arrays.binarySearch(longer, (long) sequence << 32);
        int at = found < 0 ? -found - 1 : found;
        return at < longer.length && (int) (longer[at] >> 32) == sequence ? (int) longer[at] : NONE;
    }

    /** GB 18030 counts through the other sixteen planes in order, which spares a table of a million entries. */
    private static int beyondBasicPlane(int sequence) {
        int second = ((sequence >> 16) & 0xFF) - '0';
        int third = ((sequence >> 8) & 0xFF) - 0x81;
        int fourth = (sequence & 0xFF) - '0';
        int point = 0x10000 + ((((sequence >>> 24) - 0x90) * 10 + second) * 126 + third) * 10 + fourth;
        boolean valid = second >= 0 && second < 10 && third >= 0 && third < 126 && fourth >= 0 && fourth < 10;
        return valid && point <= Character.MAX_CODE_POINT ? point : NONE;
    }

    @Override
    public byte @Nullable [] encode(String text) {
        if (reverse == null) {
            reverse = new HashMap<>();
            for (int i = 0; i < page.sequences().length; i++) {
                reverse.merge(page.codePoints()[i], page.sequences()[i], (one, another) -> AMBIGUOUS);
            }
        }
        Bytes out = new Bytes();
        for (int point : text.codePoints().toArray()) {
            int sequence = reverse.getOrDefault(point, AMBIGUOUS);
            if (sequence == AMBIGUOUS) {
                return null;
            }
            for (int shift = (31 - Integer.numberOfLeadingZeros(sequence | 1)) / 8 * 8; shift >= 0; shift -= 8) {
                out.put(sequence >>> shift);
            }
        }
        return out.toArray();
    }
}
