import { didYouMean } from '@bx/contract';
import { invalid } from '../encode.js';
import { leavesOf, type Member, type Shape } from '../metadata/model.js';
import { contentOf, depthChange, type Token } from './tokens.js';

const words = (text: string): Set<string> => new Set(text.split(/\s+/));
const KEYWORDS = words(`eq ne gt ge lt le and or not in has add sub mul div divby mod asc desc
  true false null inf nan`);
const FUNCTIONS = words(`contains substringof startswith endswith length indexof substring tolower
  toupper trim concat replace matchespattern year month day hour minute second fractionalseconds
  date time now mindatetime maxdatetime totaloffsetminutes totalseconds round floor ceiling`);
const AGGREGATING = words('with sum min max average countdistinct $count identity');
const TRANSFORMATIONS = words(`aggregate groupby filter compute orderby top skip topcount topsum
  toppercent bottomcount bottomsum bottompercent`);
const COUNT: Member = { name: '', type: 'Int64', isList: false, isNullable: false };

/** Where a name leads from the records that an expression is about. */
export interface Place {
  path: string[];
  member: Member;
}

export interface Mention {
  path: string[];
  /** The text that it is compared with, in a term that says nothing else. */
  equals?: string;
}

export function memberNamed(argument: string, { name: type, members }: Shape, name = ''): Member {
  const member = members.get(name);
  if (member) return member;
  const advice = didYouMean(name, [...members.keys()]) || " Text goes in 'single quotes'.";
  throw invalid(`${argument}: ${type.split('.').at(-1)} has no field "${name}".${advice}`);
}

/**
 * Finds every field that a filter, a sort order or an aggregation names. Each word must be a field
 * or one of OData's own. The grammar is left to the server, since no order of words hides a field.
 */
export class Expression {
  readonly mentions: Mention[] = [];
  /** What `as` names, each with its type where that is known. */
  readonly aliases = new Map<string, Member>();
  /** By the position of a literal: the field that it is compared with. */
  readonly compared = new Map<number, Member>();
  usesAlias = false;
  private variables: (Place & { name: string; depth: number })[] = [];
  /** The fields and calls since the last alias, from which the next one gets its type. */
  private term: (Member | undefined)[] = [];
  private subject: Member | undefined;
  private depth = 0;
  private at = 0;

  constructor(
    private readonly argument: string,
    readonly tokens: Token[],
    private readonly shape: Shape,
    private readonly context: { isApply?: boolean; aliases?: Map<string, Member> } = {},
  ) {
    for (let token; (token = tokens[this.at]); this.at++) {
      this.depth += depthChange(token);
      this.variables = this.variables.filter(({ depth }) => depth <= this.depth);
      if (token.kind === 'name') this.readName(token.text);
      else if (token.kind === 'mark') this.readMark(token.text);
      else if (this.subject) this.compared.set(this.at, this.subject);
    }
  }

  private readMark(mark: string): void {
    // In `year(day) eq 2026`, the number is not compared with the day.
    if (mark === ')') this.subject = undefined;
    const joinsSteps =
      mark === '/' && this.context.isApply && this.isTransformation(this.peek(1), 2);
    if ('(),-'.includes(mark) || joinsSteps) return;
    const advice = mark === '=' ? ' Compare with eq.' : '';
    throw invalid(`${this.argument} cannot have "${mark}" there.${advice}`);
  }

  private readName(name: string): void {
    const word = name.toLowerCase();
    const { isApply, aliases } = this.context;
    const isCall = this.peek(1) === '(';
    const isField = this.shape.members.has(name) || this.variables.some((one) => one.name === name);
    if (this.isTransformation(word, 1)) this.term = [];
    else if (isCall && FUNCTIONS.has(word)) {
      this.term.push((this.subject = undefined));
    } else if (isField && !isCall) this.readPath();
    else if (isApply && word === 'as') this.readAlias();
    else if (KEYWORDS.has(word) || (isApply && AGGREGATING.has(word))) {
      if (!/^(eq|ne|[gl][te]|in)$/.test(word)) this.subject = undefined;
    } else if (isCall)
      throw invalid(`${this.argument}: ${name}(…) is not a function that bx passes on.`);
    else if (this.aliases.has(name) || aliases?.has(name)) {
      this.usesAlias = true;
      // An open type may have a field of this name.
      this.mentions.push({ path: [name] });
      this.term.push((this.subject = this.aliases.get(name) ?? aliases?.get(name)));
    } else this.readPath();
  }

  private readPath(): void {
    const start = this.at;
    const names = [this.peek(0)];
    while (this.peek(1) === '/' && !this.isTransformation(this.peek(2), 3)) {
      names.push(this.peek(2));
      this.at += 2;
    }
    const last = names.at(-1) ?? '';
    const isLambda = /^(any|all)$/.test(last) && this.peek(1) === '(';
    const isAboutAll = isLambda || last === '$count';
    const places = this.resolve(isAboutAll ? names.slice(0, -1) : names);
    const isWhole = !isAboutAll && this.peek(2) !== 'null';

    for (const { path, member } of places) {
      const inner = isWhole && member.shape ? leavesOf(member.shape) : [];
      this.mentions.push({ path, equals: this.equalityAt(start) });
      this.mentions.push(...inner.map(([rest]) => ({ path: [...path, ...rest] })));
    }
    this.subject = isAboutAll ? undefined : places[0]?.member;
    this.term.push(isAboutAll ? COUNT : this.subject);
    if (isLambda && this.peek(3) === ':') this.readVariable(places);
  }

  /** Within `any(…)`, a server may take a bare name for the inner record's, so both readings count. */
  private resolve(names: string[]): Place[] {
    const [first = '', ...rest] = names;
    const named = this.variables.filter(({ name }) => name === first);
    if (named.length > 0) return named.map((variable) => this.follow(variable, rest));
    const root = { path: [], member: { ...COUNT, shape: this.shape } };
    const inner = this.variables.filter(({ member }) => member.shape?.members.has(first));
    return [root, ...inner].map((start) => this.follow(start, names));
  }

  private follow(start: Place, names: string[]): Place {
    return names.reduce(({ path, member }, name) => {
      if (!member.shape) throw invalid(`${this.argument}: ${member.name} has no fields.`);
      return { path: [...path, name], member: memberNamed(this.argument, member.shape, name) };
    }, start);
  }

  private readVariable(places: Place[]): void {
    const name = this.peek(2);
    const shapes = [
      this.shape,
      ...[...places, ...this.variables].map(({ member }) => member.shape),
    ];
    const isTaken =
      shapes.some((shape) => shape?.members.has(name)) ||
      this.variables.some((one) => one.name === name);
    if (isTaken || this.tokens[this.at + 2]?.kind !== 'name') {
      throw invalid(`${this.argument}: call the variable something other than ${name}.`);
    }
    this.at += 3;
    this.depth++;
    this.variables.push(...places.map((place) => ({ ...place, name, depth: this.depth })));
  }

  private readAlias(): void {
    const [method, name] = [this.peek(-1).toLowerCase(), this.peek(1)];
    if (this.tokens[++this.at]?.kind !== 'name') throw invalid('apply: a name must follow "as".');
    const source = this.term.find((one) => one?.type === 'Decimal') ?? this.term[0];
    const isKnown = !!source && !this.term.includes(undefined);
    const isFraction = method === 'average' && source?.type !== 'Decimal';
    const type = /count/.test(method) ? COUNT : isKnown ? source : { ...COUNT, type: 'Untyped' };
    this.aliases.set(name, { ...type, name, ...(isFraction && { type: 'Double' }) });
    this.term = [];
  }

  private equalityAt(start: number): string | undefined {
    const literal = this.tokens[this.at + 2];
    const isAlone =
      /^(|\(|and|or)$/i.test(this.tokens[start - 1]?.text ?? '') &&
      /^(|\)|and|or)$/i.test(this.peek(3));
    return isAlone && this.peek(1) === 'eq' && literal?.kind === 'text'
      ? contentOf(literal)
      : undefined;
  }

  private isTransformation(word: string, bracketAt: number): boolean {
    return !!this.context.isApply && TRANSFORMATIONS.has(word) && this.peek(bracketAt) === '(';
  }

  private peek(offset: number): string {
    return this.tokens[this.at + offset]?.text ?? '';
  }
}
