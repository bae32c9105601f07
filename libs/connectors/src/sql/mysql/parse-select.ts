import { Dialect, parse } from '@polyglot-sql/sdk';
import { ColumnUses, isNode, type Node } from '../written/column-uses.js';
import {
  notOneSelect,
  type ParsedQuery,
  refused,
  refusedFunction,
  type StoredTable,
  type TableReference,
  unparsable,
} from '../written/dialect.js';
import { grammarWith, type Name } from './mysql-grammar.js';
import { BEFORE_BRACKETS, FORBIDDEN, FUNCTIONS, INFIX } from './mysql-words.js';
import { scan, type Token } from './tokens.js';

const MAX_DEPTH = 1000;
/** The parser limits brackets itself, but a long enough `1 + 1 + …` would overflow its stack. */
const MAX_OPERATORS = 2000;
const QUERIES = ['select', 'union', 'intersect', 'except', 'subquery'];

interface KnownNames {
  /** In lower case. */
  schemas: Set<string>;
  tables: StoredTable[];
}

/** What is read of the parser's tree. */
interface TableNode {
  name: Name;
  schema?: Name;
  catalog?: Name;
  alias?: Name;
}
interface With {
  ctes: { alias: Name; this: unknown }[];
  recursive?: boolean;
}

/**
 * MySQL's own parser is not to be had as a library, and another may read a statement differently.
 * So the tree says where the tables are, and the tokens are then checked for all else that could
 * reach out: with no database selected, that takes a variable, a function or a qualified name.
 */
export function parseSelect(sql: string, known: KnownNames): ParsedQuery {
  const { tokens, text, plain } = scan(sql);
  if (tokens.at(-1)?.value === ';') tokens.pop();
  checkShape(tokens);

  const result = parse(plain, Dialect.MySQL);
  if (!result.success) throw unparsable(result.error ?? 'it is not valid');
  const [tree, ...others] = result.ast as Node[];
  if (!tree || others.length > 0 || !QUERIES.some((kind) => kind in tree)) throw notOneSelect();
  const walk = new Walk(tokens, known.tables);
  walk.uses.mark(tree, 'shown');
  walk.visit(tree, [], 0);
  checkCalls(tokens, walk.cteNames);
  checkQualifiers(tokens, walk.references, known);

  const names = new Set(tokens.filter(isName).map(({ value }) => value.toLowerCase()));
  const hasStar = tokens.some((token, at) => isMark(token, '*') && !isMark(tokens[at - 1], '('));
  const readsAll = hasStar || names.has('natural');
  return {
    text: text.slice(0, tokens.at(-1)?.end),
    references: walk.references,
    uses: walk.uses.all,
    texts: tokens
      .filter(({ kind }) => kind === 'text')
      .map(({ value }) => value.slice(1, -1).replaceAll("''", "'")),
    mayRead: (column) => readsAll || names.has(column.toLowerCase()),
  };
}

function isName(token?: Token): token is Token {
  return token?.kind === 'word' || token?.kind === 'quoted';
}

function isMark(token: Token | undefined, mark: string): boolean {
  return token?.kind === 'mark' && token.value === mark;
}

function wordIn(token?: Token): string {
  return token?.kind === 'word' ? token.value.toLowerCase() : '';
}

function checkShape(tokens: Token[]): void {
  const first = tokens.find((token) => !isMark(token, '('));
  if (!['select', 'with'].includes(wordIn(first))) throw notOneSelect();
  const operators = tokens.filter(
    (token) => (token.kind === 'mark' && !'(),'.includes(token.value)) || INFIX.has(wordIn(token)),
  );
  if (operators.length > MAX_OPERATORS) throw unparsable(`it has over ${MAX_OPERATORS} operators`);
  for (const [at, token] of tokens.entries()) {
    const word = isMark(tokens[at - 1], '.') ? '' : wordIn(token);
    const pair = `${word} ${wordIn(tokens[at + 1])}`;
    if (word.startsWith('current_') && FORBIDDEN.has(word)) throw refusedFunction(word);
    if (isMark(token, ';') || FORBIDDEN.has(word)) throw notOneSelect();
    if (['for share', 'next value', 'previous value'].includes(pair)) throw notOneSelect();
    if (isName(token) && /^bx_(table|row)/i.test(token.value)) {
      throw refused(`The name ${token.value} is kept for bx.`);
    }
  }
}

function checkCalls(tokens: Token[], cteNames: Set<Token | undefined>): void {
  for (const [at, token] of tokens.entries()) {
    if (!isName(token) || !isMark(tokens[at + 1], '(')) continue;
    if (isMark(tokens[at - 1], '.'))
      throw refusedFunction(`${tokens[at - 2]?.value}.${token.value}`);
    if (FUNCTIONS.has(wordIn(token)) || BEFORE_BRACKETS.has(wordIn(token))) continue;
    // No call can follow AS or a closing bracket, as the `t(a, b)` that names columns does.
    const isAlias = wordIn(tokens[at - 1]) === 'as' || isMark(tokens[at - 1], ')');
    if (!isAlias && !cteNames.has(token)) throw refusedFunction(token.value);
  }
}

/** Whatever the parser took it for, `mysql.user` must not reach the server as it is. */
function checkQualifiers(tokens: Token[], references: TableReference[], known: KnownNames): void {
  const isColumnOf = (table: string, column = ''): boolean =>
    known.tables.some(
      ({ ownName, columns }) =>
        ownName.toLowerCase() === table &&
        columns.some(({ name }) => name.toLowerCase() === column.toLowerCase()),
    );
  for (const [at, token] of tokens.entries()) {
    if (!isName(token) || !isMark(tokens[at + 1], '.') || isMark(tokens[at + 2], '*')) continue;
    const name = token.value.toLowerCase();
    const isReplaced = references.some(({ start }) => start === token.start);
    if (isReplaced || !known.schemas.has(name) || isColumnOf(name, tokens[at + 2]?.value)) continue;
    throw refused(`${token.value} is also a database's name. Give the table another alias.`);
  }
}

class Walk {
  readonly references: TableReference[] = [];
  readonly cteNames = new Set<Token | undefined>();
  readonly uses: ColumnUses;
  private readonly byStart: Map<number | undefined, Token>;

  constructor(tokens: Token[], tables: StoredTable[]) {
    this.uses = new ColumnUses(
      grammarWith((name) => this.valueOf(name)),
      tables,
    );
    this.byStart = new Map(tokens.map((token) => [token.start, token]));
  }

  /** `ctes` are the names that mean a CTE here, and no table. */
  visit(value: unknown, ctes: string[], depth: number): void {
    if (Array.isArray(value)) return value.forEach((item) => this.visit(item, ctes, depth + 1));
    if (!isNode(value)) return;
    if (depth > MAX_DEPTH) throw unparsable('it is nested too deeply');
    this.uses.visit(value);
    if (Object.keys(value).length === 1) this.note(value, ctes);

    const { with: clause, ...rest } = value;
    const inScope = clause ? this.visitCtes(clause as With, ctes, depth) : ctes;
    for (const child of Object.values(rest)) this.visit(child, inScope, depth + 1);
  }

  private visitCtes({ ctes, recursive }: With, outer: string[], depth: number): string[] {
    const names = ctes.map(({ alias }) => this.valueOf(alias).toLowerCase());
    ctes.forEach((cte, place) => {
      this.uses.mark(cte.this, 'shown');
      this.cteNames.add(this.tokenOf(cte.alias));
      this.visit(cte.this, [...outer, ...names.slice(0, place + Number(!!recursive))], depth + 1);
    });
    return [...outer, ...names];
  }

  private note(node: Node, ctes: string[]): void {
    const [[kind = '', content] = []] = Object.entries(node);
    if (!isNode(content)) return;
    switch (kind) {
      case 'table':
        return this.noteTable(content as unknown as TableNode, ctes);
      case 'eq':
      case 'neq':
      case 'null_safe_eq':
        return this.uses.equate([content.left, content.right]);
      case 'in':
        return this.uses.equate([content.this, content.query ?? [], content.expressions].flat());
      case 'any':
        if (content.op === 'Eq') this.uses.equate([content.this, content.subquery]);
        return;
      case 'exists':
        return this.uses.mark(content.this, 'shown');
      case 'is_null':
        return this.uses.mark(content.this, 'counted');
      case 'count':
        return this.uses.mark(content.this, content.distinct ? 'matched' : 'counted');
      case 'window_function':
        for (const one of (content.over as { partition_by?: unknown[] }).partition_by ?? []) {
          this.uses.mark(one, 'matched');
        }
    }
  }

  private noteTable({ name, schema, catalog, alias }: TableNode, ctes: string[]): void {
    const [first, last] = [this.tokenOf(schema ?? name), this.tokenOf(name)];
    if (!first || !last || catalog) throw unparsable(`${name.name} is no table's name`);
    if (!schema && (wordIn(last) === 'dual' || ctes.includes(last.value.toLowerCase()))) return;
    this.references.push({
      schema: schema ? first.value : undefined,
      name: last.value,
      alias: this.valueOf(alias) || undefined,
      start: first.start,
      end: last.end,
    });
  }

  private tokenOf(name?: Name): Token | undefined {
    return this.byStart.get(name?.span?.start);
  }

  /** The parser saw a plain form of each name, and the token has the real one. */
  private valueOf(name?: Name): string {
    return this.tokenOf(name)?.value ?? name?.name ?? '';
  }
}
