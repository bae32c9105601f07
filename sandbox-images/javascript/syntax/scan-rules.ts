// Early feedback on code that cannot work here. The sandbox, not this, is the security boundary.

import type { AnyNode, CallExpression, NewExpression, Program } from 'acorn';
import { full } from 'acorn-walk';

export interface Finding {
  rule: keyof typeof ADVICE;
  line: number;
  problem: string;
}

export const ADVICE = {
  imports:
    'There are no modules, files or network. bx, tools, task and Decimal are already defined.',
  'dynamic-code': 'Write the code out instead of building it from text.',
  reflection: 'Use the value itself, not the machinery behind it.',
};

export function findViolations(tree: Program, allow: string[]): Finding[] {
  const findings: (Finding & { name: string })[] = [];
  const declared = new Set<string>();

  full(tree, (node) => {
    for (const name of namesDeclaredBy(node)) declared.add(name);
    const found = judge(node);
    if (found) findings.push({ ...found, line: node.loc?.start.line ?? 1 });
  });
  return findings
    .filter(({ name }) => !declared.has(name) && !allow.includes(name))
    .sort((a, b) => a.line - b.line);
}

type Judgement = Omit<Finding, 'line'> & { name: string };

function judge(node: AnyNode): Judgement | undefined {
  if (node.type === 'ImportDeclaration' || node.type === 'ImportExpression') {
    const module = node.source.type === 'Literal' ? node.source.raw : 'a module';
    return { rule: 'imports', name: 'import', problem: `${module} cannot be imported` };
  }
  if (node.type === 'CallExpression' || node.type === 'NewExpression') return judgeCall(node);
  if (isConstructorOf(node) && node.type === 'MemberExpression' && isConstructorOf(node.object)) {
    const problem = '.constructor.constructor is not allowed';
    return { rule: 'reflection', name: 'constructor.constructor', problem };
  }
  return undefined;
}

function judgeCall({ callee }: CallExpression | NewExpression): Judgement | undefined {
  if (callee.type !== 'Identifier') return undefined;
  const { name } = callee;
  if (name === 'require') return { rule: 'imports', name, problem: 'require() is not available' };
  if (name !== 'eval' && name !== 'Function') return undefined;
  return { rule: 'dynamic-code', name, problem: `${name}() is not allowed` };
}

function isConstructorOf(node: AnyNode): boolean {
  if (node.type !== 'MemberExpression' || node.computed) return false;
  return node.property.type === 'Identifier' && node.property.name === 'constructor';
}

/** A function of the cell's own that happens to be called `require` is ordinary code. */
function namesDeclaredBy(node: AnyNode): string[] {
  const bindings = [...('id' in node ? [node.id] : []), ...('params' in node ? node.params : [])];
  return bindings.flatMap((binding) => (binding?.type === 'Identifier' ? [binding.name] : []));
}
