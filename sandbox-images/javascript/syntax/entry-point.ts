// Models that have learnt other code tools end a cell with the function that is to run.

import type { AnyNode, ExportDefaultDeclaration, FunctionDeclaration } from 'acorn';
import { type Edit, insert } from './edit.js';
import type { ParsedCell } from './parse-cell.js';

const CALL_IF_FUNCTION = ';(f=>typeof f=="function"&&!f.length?f():f)(';
const GLOBALS = ['bx', 'tools', 'task'];

export function entryPointEdits({ source, tree }: ParsedCell): Edit[] {
  const statements = tree.body.filter(({ type }) => type !== 'EmptyStatement');
  return statements.flatMap((node) => {
    const isLast = node === statements.at(-1);
    if (node.type === 'ExportDefaultDeclaration') return withoutDefault(node, isLast);
    if (!isLast) return [];
    if (node.type === 'FunctionDeclaration') return reminder(node, source, statements.length === 1);
    return node.type === 'ExpressionStatement' ? calling(node.expression, node.start) : [];
  });
}

function calling(node: AnyNode, statementStart: number): Edit[] {
  if (node.type !== 'ArrowFunctionExpression' && node.type !== 'FunctionExpression') return [];
  const names = node.params.map((param) => (param.type === 'Identifier' ? param.name : ''));
  if (!names.every((name) => GLOBALS.includes(name))) return [];
  return [
    insert(statementStart, ';'),
    insert(node.start, '('),
    insert(node.end, `)(${names.join()})`),
  ];
}

function withoutDefault(node: ExportDefaultDeclaration, isLast: boolean): Edit[] {
  const { declaration, start, end } = node;
  const name =
    declaration.type.endsWith('Declaration') && 'id' in declaration && declaration.id?.name;
  if (name) {
    const ending = isLast ? [insert(end, `${CALL_IF_FUNCTION}${name})`)] : [];
    return [{ start, end: declaration.start, text: ';' }, ...ending];
  }
  return [
    { start, end: declaration.start, text: `${isLast ? CALL_IF_FUNCTION : ';('}(` },
    { start: declaration.end, end, text: '));' },
  ];
}

/** A declaration is not run, since a later cell may be meant to call it, and it may write. */
function reminder(
  { id, params, async }: FunctionDeclaration,
  source: string,
  isAlone: boolean,
): Edit[] {
  const looksLikeEntry = params.length === 0 && (id.name === 'main' || (isAlone && async));
  if (!looksLikeEntry || source.split(`${id.name}(`).length > 2) return [];
  const note = `${id.name} is defined, and has not run. To run it: await ${id.name}()`;
  return [insert(source.length, `\n;console.error('${note}')`)];
}
