import { fill, type Template } from './named-parameters.js';

const WORD = String.raw`[\p{L}_][\p{L}\p{N}_$]*`;
const TOKEN = new RegExp(
  String.raw`--[^\n]*|/\*.*?\*/|(?:->>?\s*)?'[^']*'|"[^"]*"|\x60[^\x60]*\x60|::\s*${WORD}|distinct\s+from\b|:?${WORD}|[<>=!~]+|\S`,
  'gisu',
);
const COMPARES = /^([<>=!~]+|i?like|rlike|regexp|similar|between|in|distinct\s+from)$/;
/** After these, an expression decides which rows come back, or in which order. */
const TESTING = /^(where|on|having|when|order)$/;
const CLAUSES = /^(select|from|join|group|limit|offset|fetch|union|except|intersect|then|else)$/;
const EQUALITY = /^(name (=|in) (any )?value|value = name)$/;

/** A parameter that a query tests together with a column. */
export interface ParameterTest {
  parameter: string;
  column: string;
  isEquality: boolean;
}

/** The expression that is being read, within one pair of brackets. */
interface Level {
  clause: string;
  tokens: string[];
  /** What the brackets give to the expression around them. */
  values: string[];
}

/** Finds what each parameter is compared with, also through functions, subqueries and aliases. */
export function parameterTests(template: Template): ParameterTest[] {
  const { tests, aliases } = expressionsIn(fill(template, (name) => ` :${name} `));
  return tests.flatMap((tokens) => {
    const names = new Set(tokens.flatMap(nameIn));
    const direct = names.size;
    for (const name of names)
      for (const other of aliases.get(name.toLowerCase()) ?? []) names.add(other);
    const form = tokens.map((token) => {
      if (token.startsWith(':')) return 'value';
      return /^(in|any)$/i.test(token) || !nameIn(token)[0] ? token.toLowerCase() : 'name';
    });
    const isEquality = names.size === direct && EQUALITY.test(form.join(' '));
    const columns = [...names].filter((name) => !name.startsWith(':'));
    return template.names
      .filter((parameter) => names.has(`:${parameter}`))
      .flatMap((parameter) => columns.map((column) => ({ parameter, column, isEquality })));
  });
}

function expressionsIn(sql: string): { tests: string[][]; aliases: Map<string, string[]> } {
  const tests: string[][] = [];
  const aliases = new Map<string, string[]>();
  const levels: Level[] = [{ clause: '', tokens: [], values: [] }];
  const finish = (level: Level): void => {
    const tokens = level.tokens.splice(0);
    const isTest =
      TESTING.test(level.clause) || tokens.some((one) => COMPARES.test(one.toLowerCase()));
    const [alias] = level.clause === 'select' ? nameIn(tokens.at(-1)?.toLowerCase() ?? '') : [];
    if (alias && !alias.startsWith(':')) {
      aliases.set(alias, [...(aliases.get(alias) ?? []), ...tokens.flatMap(nameIn)]);
    }
    if (isTest) tests.push(tokens);
    else if (/^(select|then|else|)$/.test(level.clause)) level.values.push(...tokens);
  };

  const all = (sql.match(TOKEN) ?? []).filter((token) => !/^(--|\/\*|::|#)/.test(token));
  for (const [at, token] of all.entries()) {
    const [level, word] = [levels.at(-1)!, token.toLowerCase()];
    const isBound =
      level.tokens.findLast((one) => /^(between|and)$/i.test(one))?.toLowerCase() === 'between';
    if (word === '(' || word === 'case') levels.push({ clause: '', tokens: [], values: [] });
    else if ((word === ')' || word === 'end') && levels.length > 1) {
      finish(levels.pop()!);
      levels.at(-1)!.tokens.push(...level.values);
    } else if (TESTING.test(word) || (CLAUSES.test(word) && (level.clause || word !== 'from'))) {
      finish(level);
      level.clause = word;
    } else if (word === ',' || word === 'or' || (word === 'and' && !isBound)) finish(level);
    // A table's name before its column's says nothing of the column.
    else if (word !== '.' && all[at + 1] !== '.') level.tokens.push(token);
  }
  levels.forEach(finish);
  return { tests, aliases };
}

/** A column's or a parameter's name, or the key after `->>`. */
function nameIn(token: string): string[] {
  const name = /^(?:["`]|->>?\s*'(?:\$\.)?)(.*).$/s.exec(token)?.[1];
  if (token.startsWith(':')) return [token];
  return name ? [name] : /^[\p{L}_]/u.test(token) ? [token] : [];
}
