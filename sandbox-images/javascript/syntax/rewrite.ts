// Turns a cell into a script that behaves as a REPL's input does. No line moves.

import type { AnyNode, ReturnStatement, VariableDeclaration } from 'acorn';
import { recursive } from 'acorn-walk';
import { CellSyntaxError } from './cell-syntax-error.js';
import { apply, type Edit, insert } from './edit.js';
import { entryPointEdits } from './entry-point.js';
import { importEdits } from './imports.js';
import { type ParsedCell, parseSource } from './parse-cell.js';

/** A loop or a declaration at the end gives no value. */
const GIVES_VALUE = ['ExpressionStatement', 'IfStatement', 'TryStatement', 'SwitchStatement'];

export interface Script {
  text: string;
  hasValue: boolean;
}

export function rewrite(cell: ParsedCell): Script {
  const imported = edited(cell, importEdits(cell.tree));
  return asScript(edited(imported, entryPointEdits(imported)));
}

function edited(cell: ParsedCell, edits: Edit[]): ParsedCell {
  return edits.length > 0 ? parseSource(apply(edits, cell.source)) : cell;
}

function asScript({ source, tree }: ParsedCell): Script {
  const edits: Edit[] = [];
  let mayHaveReturned = false;

  for (const written of tree.body) {
    const statement = withoutExport(written, edits);
    // Left at the top, a function is still hoisted.
    if (!statement || statement.type === 'FunctionDeclaration') continue;

    const returns = returnsIn(statement);
    mayHaveReturned ||= returns.length > 0;
    if (mayHaveReturned) edits.push(insert(statement.start, ';if(!$bxExit.taken)$bxCell:{'));
    edits.push(...declaringGlobally(statement, source), ...returns.flatMap(leavingTheCell));
    if (mayHaveReturned) edits.push(insert(statement.end, '}'));
  }

  const last = tree.body.findLast(({ type }) => type !== 'EmptyStatement');
  return { text: apply(edits, source), hasValue: GIVES_VALUE.includes(last?.type ?? '') };
}

/** Every declaration lasts, so exporting one changes nothing. */
function withoutExport(node: AnyNode, edits: Edit[]): AnyNode | undefined {
  if ('source' in node && node.source) {
    throw new CellSyntaxError('There are no modules to export from.', node.loc?.start.line);
  }
  if (node.type !== 'ExportNamedDeclaration') return node;
  const { declaration } = node;
  edits.push({ start: node.start, end: declaration?.start ?? node.end, text: ';' });
  return declaration ?? undefined;
}

/** Unlike `let`, `const` and `class`, a global `var` can be declared again. */
function declaringGlobally(node: AnyNode, source: string): Edit[] {
  if (node.type === 'ClassDeclaration' && node.id) {
    return [insert(node.start, `var ${node.id.name}=`), insert(node.end, ';')];
  }
  if (node.type !== 'VariableDeclaration' || !['let', 'const'].includes(node.kind)) return [];
  const keyword = { start: node.start, end: node.start + node.kind.length, text: 'var' };
  const ending = source[node.end - 1] === ';' ? [] : [insert(node.end, ';')];
  return [keyword, ...clearingOldValues(node), ...ending];
}

function clearingOldValues({ declarations }: VariableDeclaration): Edit[] {
  return declarations.filter(({ init }) => !init).map(({ end }) => insert(end, '=void 0'));
}

function returnsIn(statement: AnyNode): ReturnStatement[] {
  const found: ReturnStatement[] = [];
  recursive(statement, undefined, {
    Function: () => undefined,
    ReturnStatement: (node) => void found.push(node),
  });
  return found;
}

/** A script cannot return, but `break` passes through loops and `finally` in the same way. */
function leavingTheCell({ start, end, argument }: ReturnStatement): Edit[] {
  const leave = ';$bxExit.taken=true;break $bxCell}';
  if (!argument) return [{ start, end, text: `{$bxExit.value=void 0${leave}` }];
  return [{ start, end: start + 'return'.length, text: '{$bxExit.value=' }, insert(end, leave)];
}
