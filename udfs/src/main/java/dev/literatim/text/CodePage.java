package dev.literatim.text;

/**
 * A legacy character set, as the source's own CONVERT reads it.
 *
 * @param sequences each character's bytes, as a big-endian number
 * @param codePoints what each of them means
 */
public record CodePage(String charset, int[] sequences, int[] codePoints) {
    public Transcoder transcoder() {
        return new CodePageTranscoder(this);
    }
}
