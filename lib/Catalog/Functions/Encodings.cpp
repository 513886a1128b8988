#include "Families.h"
#include "Hex.h"
#include "Utf8.h"

#include <openssl/evp.h>

namespace plait::functions {
namespace {

Text bytesOf(Text text) { return text; }
Text bytesOf(Blob blob) { return blob.bytes; }

const uint8_t *unsignedBytes(Text bytes) {
  return reinterpret_cast<const uint8_t *>(bytes.data());
}

/// A negative number shows its two's complement.
template <typename Integer, int Base>
Built<Text> inBase(KernelContext &context, Integer value) {
  char digits[64];
  const char *end =
      std::to_chars(digits, std::end(digits),
                    static_cast<std::make_unsigned_t<Integer>>(value), Base)
          .ptr;
  return join(context, {Text(digits, end - digits)});
}

template <int Base>
constexpr Entry::Kernels kInBase = {kernel<&inBase<int32_t, Base>>(),
                                    kernel<&inBase<int64_t, Base>>()};

Built<Text> toHex(KernelContext &context, Text bytes, Text digits) {
  TextBuilder out(context);
  appendHex(out, bytes, digits);
  return out.finish();
}

template <typename String>
Built<Text> hex(KernelContext &context, String string) {
  return toHex(context, bytesOf(string), kUpperHexDigits);
}

Fallible<Built<Blob>> unhex(KernelContext &context, Text text) {
  TextBuilder out(context);
  if (!appendFromHex(out, text))
    return fail(context, {quote(text), " is not pairs of hexadecimal digits"});
  return out.finish<Blob>();
}

template <typename String>
Built<Text> toBase64(KernelContext &context, String string) {
  // OpenSSL ends its output with a zero, so it goes through a buffer.
  constexpr size_t kPiece = 768;
  uint8_t encoded[kPiece / 3 * 4 + 1];
  TextBuilder out(context);
  for (Text bytes = bytesOf(string); !bytes.empty();) {
    const size_t taken = std::min(bytes.size(), kPiece);
    const int size =
        EVP_EncodeBlock(encoded, unsignedBytes(bytes), static_cast<int>(taken));
    out.append(Text(reinterpret_cast<const char *>(encoded), size));
    bytes.remove_prefix(taken);
  }
  return out.finish();
}

/// Blanks may stand between the groups of four.
Fallible<Built<Blob>> fromBase64(KernelContext &context, Text text) {
  TextBuilder out(context);
  TextScanner in(text);
  for (in.blanks(); !in.atEnd(); in.blanks()) {
    const Text group = in.rest().substr(0, 4);
    const size_t used = std::min(group.find('='), group.size());
    uint8_t decoded[3];
    if (group.size() < 4 || used < 2 || (used < 4 && group.back() != '=') ||
        EVP_DecodeBlock(decoded, unsignedBytes(group), 4) != 3)
      return fail(context, {quote(text), " is not base64"});
    out.append({reinterpret_cast<const char *>(decoded), used - 1});
    in = TextScanner(in.rest().substr(4));
  }
  return out.finish<Blob>();
}

Failure unknownEncoding(KernelContext &context, Text name) {
  return fail(context, {"the encoding ", quote(name),
                        " is not supported; use hex or base64"});
}

Fallible<Built<Text>> encodeAs(KernelContext &context, Blob blob, Text name) {
  if (equalsIgnoringAsciiCase(name, "hex"))
    return toHex(context, blob.bytes, kLowerHexDigits);
  if (equalsIgnoringAsciiCase(name, "base64"))
    return toBase64(context, blob);
  return unknownEncoding(context, name);
}

Fallible<Built<Blob>> decodeAs(KernelContext &context, Text text, Text name) {
  if (equalsIgnoringAsciiCase(name, "hex"))
    return unhex(context, text);
  if (equalsIgnoringAsciiCase(name, "base64"))
    return fromBase64(context, text);
  return unknownEncoding(context, name);
}

Blob encodeUtf8(Text text) { return {text}; }

Fallible<Text> decodeUtf8(KernelContext &context, Blob blob) {
  for (Text rest = blob.bytes; !rest.empty();) {
    int32_t codePoint = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate(unsignedBytes(rest), std::ssize(rest), &codePoint);
    if (size <= 0)
      return fail(context, {quote(blob.bytes), " is not valid UTF-8"});
    rest.remove_prefix(size);
  }
  return blob.bytes;
}

template <const EVP_MD *(*Algorithm)(), typename String>
Fallible<Built<Blob>> digest(KernelContext &context, String string) {
  // Looking an algorithm up costs more than hashing a short string.
  static const EVP_MD *const algorithm =
      EVP_MD_fetch(nullptr, EVP_MD_get0_name(Algorithm()), nullptr);
  uint8_t hash[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  const Text bytes = bytesOf(string);
  if (!algorithm ||
      !EVP_Digest(bytes.data(), bytes.size(), hash, &size, algorithm, nullptr))
    return fail(context,
                {"OpenSSL does not provide ", EVP_MD_get0_name(Algorithm())});
  return join<Blob>(context, {Text(reinterpret_cast<char *>(hash), size)});
}

template <const EVP_MD *(*Algorithm)(), typename String>
Fallible<Built<Text>> hexDigest(KernelContext &context, String string) {
  const auto hash = digest<Algorithm>(context, string).value;
  if (!hash || !hash->value)
    return Failure();
  return toHex(context, hash->value->view(), kLowerHexDigits);
}

constexpr Entry kEntries[] = {
    {.name = "to_hex",
     .kernels = kInBase<16>,
     .doc = "An integer in base 16; a negative one in two's complement.",
     .example = {"to_hex(255)", "ff"}},
    {.name = "to_oct",
     .kernels = kInBase<8>,
     .doc = "An integer in base 8.",
     .example = {"to_oct(64)", "100"}},
    {.name = "to_bin",
     .aliases = {"bin"},
     .kernels = kInBase<2>,
     .doc = "An integer in base 2.",
     .example = {"to_bin(10)", "1010"}},
    {.name = "hex",
     .kernels = {kernel<&hex<Text>>(), kernel<&hex<Blob>>()},
     .doc = "Each byte as two hexadecimal digits.",
     .example = {"hex('é')", "C3A9"}},
    {.name = "unhex",
     .aliases = {"from_hex"},
     .kernels = {kernel<&unhex>()},
     .doc = "The bytes that pairs of hexadecimal digits stand for.",
     .example = {"unhex('C3A9')", "\\xc3a9"}},
    {.name = "to_base64",
     .aliases = {"base64"},
     .kernels = {kernel<&toBase64<Text>>(), kernel<&toBase64<Blob>>()},
     .doc = "The bytes in base64, on one line.",
     .example = {"to_base64('plait')", "cGxhaXQ="}},
    {.name = "from_base64",
     .kernels = {kernel<&fromBase64>()},
     .doc = "The bytes that base64 stands for.",
     .example = {"decode(from_base64('cGxhaXQ='))", "plait"}},
    {.name = "encode",
     .kernels = {kernel<&encodeUtf8>(), kernel<&encodeAs>()},
     .doc = "A text's UTF-8 bytes; or a blob as `'hex'` or `'base64'`.",
     .example = {"encode(encode('é'), 'hex')", "c3a9"}},
    {.name = "decode",
     .kernels = {kernel<&decodeUtf8>(), kernel<&decodeAs>()},
     .doc = "The reverse of `encode`.",
     .example = {"decode(decode('c3a9', 'hex'))", "é"}},
    {.name = "md5",
     .kernels = {kernel<&hexDigest<EVP_md5, Text>>(),
                 kernel<&hexDigest<EVP_md5, Blob>>()},
     .doc = "The MD5 hash, in hexadecimal.",
     .example = {"left(md5('abc'), 8)", "90015098"}},
    {.name = "sha1",
     .kernels = {kernel<&hexDigest<EVP_sha1, Text>>(),
                 kernel<&hexDigest<EVP_sha1, Blob>>()},
     .doc = "The SHA-1 hash, in hexadecimal.",
     .example = {"left(sha1('abc'), 8)", "a9993e36"}},
    {.name = "sha256",
     .kernels = {kernel<&digest<EVP_sha256, Text>>(),
                 kernel<&digest<EVP_sha256, Blob>>()},
     .doc = "The SHA-256 hash, as bytes.",
     .example = {"left(hex(sha256('abc')), 8)", "BA7816BF"}},
    {.name = "sha512",
     .kernels = {kernel<&digest<EVP_sha512, Text>>(),
                 kernel<&digest<EVP_sha512, Blob>>()},
     .doc = "The SHA-512 hash, as bytes.",
     .example = {"left(hex(sha512('abc')), 8)", "DDAF35A1"}},
};

} // namespace

std::span<const Entry> encodings() { return kEntries; }

} // namespace plait::functions
