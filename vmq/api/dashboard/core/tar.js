// Packs files into a tar. A Blob only refers to them, so a large folder needs no memory.

const BLOCK = 512;
const MAX_OCTAL_SIZE = 8 ** 11;

const bytesOf = (text) => new TextEncoder().encode(text);

/** Each entry is `{ name, blob, modifiedMs }`. */
export function tar(entries) {
  return new Blob([...entries.flatMap(member), new Uint8Array(2 * BLOCK)]);
}

/** The files of a folder that a person has chosen, with `root` in place of its name. */
export function tarOfFolder(files, root) {
  const entry = (file) => ({
    name: file.webkitRelativePath.replace(/^[^/]*/, root),
    blob: file,
    modifiedMs: file.lastModified,
  });
  return tar(files.map(entry));
}

/** GNU's format, in which a long name is a member of its own. */
function member({ name, blob, modifiedMs = Date.now() }) {
  const longName = bytesOf(`${name}\0`);
  const before = [
    header("././@LongLink", "L", longName.length, 0),
    ...padded(new Blob([longName])),
  ];
  const modifiedS = Math.max(Math.floor(modifiedMs / 1000), 0);
  return [
    ...(longName.length > 100 ? before : []),
    header(name, "0", blob.size, modifiedS),
    ...padded(blob),
  ];
}

const padded = (blob) => [blob, new Uint8Array((BLOCK - (blob.size % BLOCK)) % BLOCK)];

function header(name, type, size, modifiedS) {
  const block = new Uint8Array(BLOCK);
  const put = (offset, text) => block.set(bytesOf(text), offset);
  const putOctal = (offset, digits, value) => put(offset, value.toString(8).padStart(digits, "0"));
  block.set(bytesOf(name).slice(0, 100));
  putOctal(100, 7, 0o755); // a browser does not tell which files are programs
  putOctal(108, 7, 0);
  putOctal(116, 7, 0);
  if (size < MAX_OCTAL_SIZE) putOctal(124, 11, size);
  else {
    block[124] = 0x80;
    new DataView(block.buffer).setBigUint64(128, BigInt(size));
  }
  putOctal(136, 11, modifiedS);
  put(148, `${" ".repeat(8)}${type}`);
  put(257, "ustar  ");
  const checksum = block.reduce((total, byte) => total + byte, 0);
  put(148, `${checksum.toString(8).padStart(6, "0")}\0`);
  return block;
}
