package testsmith.runtime;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.StringReader;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;

/** How a person would make the JDK's readers, streams, files and addresses. */
@SuppressWarnings("DefaultCharset")
public final class IoRecipes {
  private IoRecipes() {}

  @Source("new {java.io.StringReader}($0)")
  public static StringReader reader(String text) {
    return new StringReader(text);
  }

  @Source("new {java.io.BufferedReader}(new {java.io.StringReader}($0))")
  public static BufferedReader bufferedReader(String text) {
    return new BufferedReader(new StringReader(text));
  }

  @Source("new {java.io.StringWriter}()")
  public static StringWriter writer() {
    return new StringWriter();
  }

  @Source("new {java.io.PrintWriter}($0)")
  public static PrintWriter printWriter(StringWriter out) {
    return new PrintWriter(out);
  }

  @Source("new {java.io.ByteArrayInputStream}($0)")
  public static ByteArrayInputStream input(byte[] bytes) {
    return new ByteArrayInputStream(bytes);
  }

  @Source("new {java.io.DataInputStream}(new {java.io.ByteArrayInputStream}($0))")
  public static DataInputStream dataInput(byte[] bytes) {
    return new DataInputStream(new ByteArrayInputStream(bytes));
  }

  @Source("new {java.io.ByteArrayOutputStream}()")
  public static ByteArrayOutputStream output() {
    return new ByteArrayOutputStream();
  }

  @Source("new {java.io.DataOutputStream}($0)")
  public static DataOutputStream dataOutput(ByteArrayOutputStream out) {
    return new DataOutputStream(out);
  }

  @Source("new {java.io.PrintStream}($0)")
  public static PrintStream printStream(ByteArrayOutputStream out) {
    return new PrintStream(out);
  }

  @Source("{java.nio.channels.Channels}.newChannel(new {java.io.ByteArrayInputStream}($0))")
  public static ReadableByteChannel readable(byte[] bytes) {
    return Channels.newChannel(new ByteArrayInputStream(bytes));
  }

  @Source("{java.nio.channels.Channels}.newChannel($0)")
  public static WritableByteChannel writable(ByteArrayOutputStream out) {
    return Channels.newChannel(out);
  }

  @Source("{java.nio.ByteBuffer}.wrap($0)")
  public static ByteBuffer buffer(byte[] bytes) {
    return ByteBuffer.wrap(bytes);
  }

  @Source("{java.nio.CharBuffer}.wrap($0)")
  public static CharBuffer charBuffer(char[] chars) {
    return CharBuffer.wrap(chars);
  }

  @Source(value = "{java.nio.charset.StandardCharsets}.UTF_8", inline = true)
  public static Charset utf8() {
    return StandardCharsets.UTF_8;
  }

  @Source(value = "{java.nio.charset.StandardCharsets}.ISO_8859_1", inline = true)
  public static Charset latin1() {
    return StandardCharsets.ISO_8859_1;
  }

  @Source(value = "{java.nio.charset.StandardCharsets}.UTF_16", inline = true)
  public static Charset utf16() {
    return StandardCharsets.UTF_16;
  }

  @Source(value = "{java.nio.charset.StandardCharsets}.US_ASCII", inline = true)
  public static Charset ascii() {
    return StandardCharsets.US_ASCII;
  }

  @Source(value = "$dir", inline = true)
  public static Path folder() throws IOException {
    return TempFolder.root();
  }

  @Source("$dir.resolve($0)")
  public static Path missingPath(String name) throws IOException {
    return TempFolder.root().resolve(TempFolder.name(name));
  }

  @Source("{java.nio.file.Files}.write($dir.resolve($0), $1)")
  public static Path writtenPath(String name, byte[] content) throws IOException {
    return Files.write(missingPath(name), content);
  }

  @Source("{java.nio.file.Files}.createDirectory($dir.resolve($0))")
  public static Path subfolder(String name) throws IOException {
    return Files.createDirectory(missingPath(name));
  }

  @Source("$0.resolve($1)")
  public static Path child(Path parent, String name) {
    return parent.resolve(TempFolder.name(name));
  }

  @Source("{java.nio.file.Files}.write($0.resolve($1), $2)")
  public static Path writtenChild(Path parent, String name, byte[] content) throws IOException {
    return Files.write(child(parent, name), content);
  }

  @Source("{java.nio.file.Paths}.get($0)")
  public static Path relativePath(String name) {
    return Paths.get(TempFolder.name(name));
  }

  @Source("$0.toFile()")
  public static File file(Path path) {
    return path.toFile();
  }

  @Source("$0.toUri().toURL()")
  public static URL fileUrl(Path path) throws IOException {
    if (!path.isAbsolute()) {
      throw new Unwritable("an address in the working folder");
    }
    return path.toUri().toURL();
  }

  @Source("{java.nio.channels.FileChannel}.open($0)")
  public static FileChannel channel(Path path) throws IOException {
    return FileChannel.open(path);
  }

  @Source("new {java.io.FileInputStream}($0)")
  public static FileInputStream fileInput(File file) throws IOException {
    return new FileInputStream(file);
  }

  @Source("new {java.io.RandomAccessFile}($0, \"rw\")")
  public static RandomAccessFile randomAccess(File file) throws IOException {
    return new RandomAccessFile(file, "rw");
  }

  @Source(value = "{java.nio.file.StandardOpenOption}.APPEND", inline = true)
  public static OpenOption append() {
    return StandardOpenOption.APPEND;
  }

  @Source(value = "{java.nio.file.StandardOpenOption}.CREATE", inline = true)
  public static OpenOption create() {
    return StandardOpenOption.CREATE;
  }

  @Source(value = "{java.nio.file.LinkOption}.NOFOLLOW_LINKS", inline = true)
  public static LinkOption noFollow() {
    return LinkOption.NOFOLLOW_LINKS;
  }

  @Source("{java.net.URI}.create($0)")
  public static URI uri(String text) {
    return URI.create(text);
  }

  @Source("{java.net.URI}.create(\"https://user@example.com:8080/a/b?c=d#e\")")
  public static URI webUri() {
    return URI.create("https://user@example.com:8080/a/b?c=d#e");
  }

  @Source("{java.net.URI}.create(\"https://example.com/a/b?c=d\").toURL()")
  public static URL webUrl() throws IOException {
    return URI.create("https://example.com/a/b?c=d").toURL();
  }

  @Source(value = "{java.net.InetAddress}.getLoopbackAddress()", inline = true)
  public static InetAddress loopback() {
    return InetAddress.getLoopbackAddress();
  }

  @Source("{java.net.InetAddress}.getByAddress($0)")
  public static InetAddress address(byte[] bytes) throws IOException {
    return InetAddress.getByAddress(bytes);
  }

  @Source("{java.net.InetSocketAddress}.createUnresolved($0, $1)")
  public static InetSocketAddress socketAddress(String host, int port) {
    return InetSocketAddress.createUnresolved(host, port);
  }
}
