import { parse, type Program } from 'acorn';
import { CellSyntaxError } from './cell-syntax-error.js';
import { stripTypes } from './strip-types.js';

/** The grammar allows no statement to begin so. */
const ANONYMOUS = /^(async )?function ?\(/m;

export interface ParsedCell {
  /** JavaScript, with the cell's own lines. */
  source: string;
  tree: Program;
}

/** Throws a CellSyntaxError. Models slip types into JavaScript too, so those are let through. */
export function parseCell(code: string, language: string): ParsedCell {
  const read = (text: string): ParsedCell =>
    language === 'typescript' ? parseSource(stripTypes(text)) : parseLeniently(text);

  const object = trailingObject(code);
  try {
    const cell = read(code);
    const last = cell.tree.body.at(-1);
    const isBlock = last?.type === 'BlockStatement' && last.loc?.start.line === object?.line;
    return (object && isBlock && orNothing(() => read(object.code))) || cell;
  } catch (error) {
    const mended = ANONYMOUS.test(code) ? `(${code.trimEnd().replace(/;$/, '')}\n)` : object?.code;
    const cell = mended && orNothing(() => read(mended));
    if (cell) return cell;
    throw error;
  }
}

/** To the grammar, a cell that ends with `{ total, count }` ends with a block. */
function trailingObject(code: string): { code: string; line: number } | undefined {
  const end = /\}[\s;]*(\/\/.*\s*)?$/.exec(code)?.index;
  const opening = [...code.matchAll(/^\{/gm)].at(-1) ?? [...code.matchAll(/(?<=; *)\{/g)].at(-1);
  if (end === undefined || !opening) return undefined;
  const before = code.slice(0, opening.index);
  return {
    code: `${before};(${code.slice(opening.index, end + 1)})`,
    line: before.split('\n').length,
  };
}

function parseLeniently(code: string): ParsedCell {
  try {
    return parseSource(code);
  } catch (error) {
    const cell = orNothing(() => parseSource(stripTypes(code)));
    if (cell) return cell;
    throw error;
  }
}

export function parseSource(source: string): ParsedCell {
  try {
    const tree = parse(source, {
      ecmaVersion: 'latest',
      locations: true,
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      allowImportExportEverywhere: true,
    });
    return { source, tree };
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number } };
    throw new CellSyntaxError(message.replace(/ \(\d+:\d+\)$/, ''), loc?.line);
  }
}

function orNothing(read: () => ParsedCell): ParsedCell | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
