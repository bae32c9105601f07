// Early feedback on code that cannot work here. The sandbox, not this, is the security boundary.

import type { AnyNode, CallExpression, NewExpression, Program } from 'acorn';
import { full } from 'acorn-walk';
import { insteadOfModule, moduleNamed } from '../advice.js';
import { declaredNames, specifierOf } from './imports.js';

export interface Finding {
  rule: 'imports' | 'dynamic-code' | 'reflection';
  line: number;
  problem: string;
  advice: string;
}

export function findViolations(tree: Program, allow: string[]): Finding[] {
  const findings: (Finding & { name: string })[] = [];
  const declared = declaredNames(tree);

  full(tree, (node) => {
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
    return judgeImport(node, 'import', `${module} cannot be imported`);
  }
  if (node.type === 'CallExpression' || node.type === 'NewExpression') return judgeCall(node);
  if (isConstructorOf(node) && node.type === 'MemberExpression' && isConstructorOf(node.object)) {
    const problem = '.constructor.constructor is not allowed';
    const advice = 'Use the value itself, not the machinery behind it.';
    return { rule: 'reflection', name: 'constructor.constructor', problem, advice };
  }
  return undefined;
}

function judgeImport(node: AnyNode, name: string, problem: string): Judgement | undefined {
  const specifier = specifierOf(node);
  if (moduleNamed(specifier)) return undefined;
  return { rule: 'imports', name, problem, advice: insteadOfModule(specifier) };
}

function judgeCall(node: CallExpression | NewExpression): Judgement | undefined {
  const { callee } = node;
  if (callee.type !== 'Identifier') return undefined;
  const { name } = callee;
  if (name === 'require') {
    const module = JSON.stringify(specifierOf(node)) ?? 'a module';
    return judgeImport(node, name, `${module} cannot be required`);
  }
  if (name !== 'eval' && name !== 'Function') return undefined;
  const advice = 'Write the code out instead of building it from text.';
  return { rule: 'dynamic-code', name, problem: `${name}() is not allowed`, advice };
}

function isConstructorOf(node: AnyNode): boolean {
  if (node.type !== 'MemberExpression' || node.computed) return false;
  return node.property.type === 'Identifier' && node.property.name === 'constructor';
}
