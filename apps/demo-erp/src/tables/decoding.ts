import { CsvRefusal } from './csv-refusal.js';

/** The file's text, without a byte-order mark and with every line ending as \n. */
export function decode(bytes: Buffer): string {
  if (bytes.toString('latin1', 0, 4) === 'PK\x03\x04') {
    throw new CsvRefusal(1, 'this is a workbook or a zip file. Save it as "CSV UTF-8".');
  }

  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r*\n|\r/g, '\n');

  // GBK and Windows-1252 accept the same bytes and give different text, so neither is tried.
  const damage = text.search(/[\0\uFFFD]/);
  if (damage >= 0) {
    const line = text.slice(0, damage).split('\n').length;
    const cause = text[damage] === '\0' ? 'holds a NUL character' : `is not valid ${encoding}`;
    throw new CsvRefusal(line, `the text ${cause}. Save the file as "CSV UTF-8".`);
  }
  return text;
}

function encodingOf(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2);
  if (mark === 'fffe') return 'UTF-16LE';
  if (mark === 'feff') return 'UTF-16BE';
  return 'UTF-8';
}
