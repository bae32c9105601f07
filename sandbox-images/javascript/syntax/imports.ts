// Imports of what is here become calls of `$bxRequire`. There is no global `require` or `process`,
// so code that looks for them does not take this for Node.

import type { AnyNode, ImportDeclaration, Program } from 'acorn';
import { full } from 'acorn-walk';
import { insteadOfModule, moduleNamed } from '../advice.js';
import { CellSyntaxError } from './cell-syntax-error.js';
import type { Edit } from './edit.js';

export function importEdits(tree: Program): Edit[] {
  const declared = declaredNames(tree);
  const isGlobal = (node: AnyNode, name: string): boolean =>
    node.type === 'Identifier' && node.name === name && !declared.has(name);

  function replacement(node: AnyNode): string | undefined {
    if (node.type === 'ImportDeclaration') return declarationsFor(node);
    const name = moduleNamed(specifierOf(node));
    if (name && node.type === 'ImportExpression') return `Promise.resolve($bxRequire('${name}',1))`;
    if (name && node.type === 'CallExpression' && isGlobal(node.callee, 'require')) {
      return `$bxRequire('${name}')`;
    }
    if (node.type !== 'MemberExpression' || !isGlobal(node.object, 'process')) return undefined;
    const stream = node.property.type === 'Identifier' && !node.computed && node.property.name;
    return stream === 'stdout' || stream === 'stderr'
      ? `$bxRequire('process').${stream}`
      : undefined;
  }

  const edits: Edit[] = [];
  full(tree, (node) => {
    const text = replacement(node);
    if (text) edits.push({ start: node.start, end: node.end, text });
  });
  return edits;
}

/** The text that an import names, or that a call takes first. */
export function specifierOf(node: AnyNode): unknown {
  const [first] =
    node.type === 'CallExpression' ? node.arguments : 'source' in node ? [node.source] : [];
  return first?.type === 'Literal' ? first.value : undefined;
}

/** A function of the cell's own that happens to be called `require` is ordinary code. */
export function declaredNames(tree: Program): Set<string> {
  const names = new Set<string>();
  full(tree, (node) => {
    const bindings = [...('id' in node ? [node.id] : []), ...('params' in node ? node.params : [])];
    for (const binding of bindings) if (binding?.type === 'Identifier') names.add(binding.name);
  });
  return names;
}

function declarationsFor({ source, specifiers, loc }: ImportDeclaration): string {
  const name = moduleNamed(source.value);
  if (!name) {
    const problem = `${source.raw} cannot be imported. ${insteadOfModule(source.value)}`;
    throw new CellSyntaxError(problem, loc?.start.line);
  }
  const declarations = specifiers.map((specifier) => {
    const declaration = `var ${specifier.local.name}=$bxRequire('${name}',1)`;
    if (specifier.type === 'ImportNamespaceSpecifier') return declaration;
    if (specifier.type === 'ImportDefaultSpecifier') return `${declaration}.default`;
    const { imported } = specifier;
    return `${declaration}[${imported.type === 'Literal' ? imported.raw : `'${imported.name}'`}]`;
  });
  return `;${declarations.join(';')};`;
}
