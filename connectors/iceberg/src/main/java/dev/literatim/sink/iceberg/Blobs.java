package dev.literatim.sink.iceberg;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ByteBuffers;

/**
 * Small files that are read and written whole. Each is Avro with one value, since a table bucket may take no other kind
 * of file than Iceberg's.
 */
final class Blobs {
    static final String EXTENSION = ".avro";

    private static final Schema BYTES = Schema.create(Schema.Type.BYTES);

    private Blobs() {}

    /** @throws NotFoundException if there is none */
    static byte[] read(FileIO io, String location) {
        try (InputStream file = io.newInputFile(location).newStream();
                DataFileStream<ByteBuffer> in = new DataFileStream<>(
                        new ByteArrayInputStream(file.readAllBytes()), new GenericDatumReader<>(BYTES))) {
            return ByteBuffers.toByteArray(in.next());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void write(FileIO io, String location, byte[] content) {
        try (DataFileWriter<ByteBuffer> out = new DataFileWriter<>(new GenericDatumWriter<>(BYTES))) {
            out.setCodec(CodecFactory.deflateCodec(1))
                    .create(BYTES, io.newOutputFile(location).createOrOverwrite())
                    .append(ByteBuffer.wrap(content));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
