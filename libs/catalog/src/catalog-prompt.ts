import { returnsOf } from './describe.js';
import { type Operation, splitName } from './operation.js';
import { type Language, operationName, parameterName } from './spelling.js';
import { typeText } from './type-text.js';

const DEFAULT_TOKENS = 2000;
const OVERVIEW_TOKENS = 220;
const GLOSSARY_TOKENS = { listed: 600, searched: 140 };
const MAX_CONNECTORS = 20;
const BRIEF_FIELDS = 10;

export interface PromptOptions {
  /** Names are spelt in the first. */
  languages?: readonly Language[];
  /** Past this, the model looks operations up instead of reading them all. */
  maxTokens?: number;
}

/** The catalog's part of the system prompt, in as much detail as fits. */
export function catalogPrompt(operations: Operation[], options: PromptOptions = {}): string {
  const { languages: [language = 'python'] = [], maxTokens = DEFAULT_TOKENS } = options;
  if (operations.length === 0) return 'No operations are available to you.';

  const print = (call: string): string =>
    language === 'python' ? `print(${call})` : `console.log(await ${call})`;
  const lookUp = `Before you call one, read its arguments with ${print('bx.describe("connector.operation")')}.`;
  const listing = listAll(operations, language, maxTokens, lookUp);
  if (listing) return listing + glossaryText(operations, GLOSSARY_TOKENS.listed);

  const search = `Find them with ${print('bx.search("a few words")')}.`;
  const heading = `There are ${operations.length} operations. ${search} ${lookUp}`;
  const glossary = glossaryText(operations, GLOSSARY_TOKENS.searched);
  return [heading, ...overview(operations)].join('\n') + glossary;
}

function listAll(
  operations: Operation[],
  language: Language,
  maxTokens: number,
  lookUp: string,
): string | undefined {
  const all = (line: (operation: Operation) => string, limit: number): string[] | undefined => {
    const lines = takeWithin(operations, line, limit);
    return lines.length === operations.length ? lines : undefined;
  };
  const full = all((operation) => fullEntry(operation, language), maxTokens);
  if (full) return `Operations:\n${full.join('\n')}`;
  const brief = all((operation) => briefEntry(operation, language), maxTokens);
  if (brief) return `Operations:\n${brief.join('\n')}\n${lookUp}`;
  const names = all((operation) => `bx.${operationName(operation, language)}`, maxTokens / 2);
  return names && `Operations: ${names.join(', ')}.\n${lookUp}`;
}

/** Small models copy what they see, so this is a valid call rather than a signature. */
function exampleCall(
  operation: Operation,
  shown: Operation['parameters'],
  language: Language,
): string {
  const keywords = shown.map(({ name, required }) => {
    const keyword = parameterName(operation, name, language);
    if (language === 'python') return `${keyword}=${required ? '...' : 'None'}`;
    return `${keyword}: ${required ? '...' : 'undefined'}`;
  });
  const name = `bx.${operationName(operation, language)}`;
  const frame = isShownAsFrame(operation, language) ? '.frame' : '';
  if (language === 'python') return `${name}${frame}(${keywords.join(', ')})`;
  return `await ${name}(${keywords.length > 0 ? `{ ${keywords.join(', ')} }` : ''})`;
}

/** Models treat a list of rows as a DataFrame anyway, so they are shown the call that gives one. */
function isShownAsFrame({ effect, returns }: Operation, language: Language): boolean {
  return language === 'python' && effect === 'read' && returns.list && returns.fields.length > 0;
}

function shownResult(operation: Operation, language: Language, maxFields?: number): string {
  const result = returnsOf(operation, language, maxFields);
  return isShownAsFrame(operation, language)
    ? result.replace(/^list\[(.*)\]$/s, 'DataFrame$1')
    : result;
}

function fullEntry(operation: Operation, language: Language): string {
  const { summary, effect, parameters } = operation;
  // A None copied into a write would clear that field.
  const shown = parameters.filter(({ required }) => required || effect === 'read');
  const types = parameters.map((one) => {
    const name = parameterName(operation, one.name, language);
    return `${shown.includes(one) ? '' : 'optional '}${name} is ${typeText(one, language, 1)}`;
  });
  const notes = types.length > 0 ? ` (${types.join('; ')})` : '';
  return [
    exampleCall(operation, shown, language),
    `${effect === 'write' ? 'Changes data. ' : ''}${summary}${notes}`,
    `Returns ${shownResult(operation, language)}`,
  ].join('\n  ');
}

/** A call with its required arguments alone. */
export function shortestCall(operation: Operation, language: Language): string {
  const required = operation.parameters.filter((parameter) => parameter.required);
  return exampleCall(operation, required, language);
}

function briefEntry(operation: Operation, language: Language): string {
  const result =
    operation.effect === 'write'
      ? 'changes data'
      : `-> ${shownResult(operation, language, BRIEF_FIELDS)}`;
  return `${shortestCall(operation, language)} ${result}`;
}

/** Each connector with its commonest topics, which tell the model what words to search for. */
function overview(operations: Operation[]): string[] {
  const connectors = [...Map.groupBy(operations, (operation) => splitName(operation)[0])];
  const share = OVERVIEW_TOKENS / Math.min(connectors.length, MAX_CONNECTORS) - 10;
  const line = ([connector, own]: [string, Operation[]]): string => {
    const topics = [...Map.groupBy(own.flatMap(topicsOf), (topic) => topic)]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([topic]) => topic);
    const shown = takeWithin(topics, (topic) => topic, share);
    return `- ${connector} (${own.length})${shown.length > 0 ? `: ${shown.join(', ')}` : ''}`;
  };
  const lines = takeWithin(connectors.slice(0, MAX_CONNECTORS), line, OVERVIEW_TOKENS);
  const left = connectors.length - lines.length;
  return left > 0 ? [...lines, `- and ${left} more connectors`] : lines;
}

/** The word after the verb, as in `get_invoice_history`. */
function topicsOf(operation: Operation): string[] {
  const words = splitName(operation)[1].split('_');
  return words
    .slice(1, 2)
    .filter((word) => word.length > 3)
    .map((word) => word.replace(/(?<=[^sie])s$/, ''));
}

function glossaryText(operations: Operation[], maxTokens: number): string {
  const glossaries = new Map(operations.map((one) => [splitName(one)[0], one.glossary ?? {}]));
  const entries = [...glossaries].flatMap(([connector, glossary]) =>
    Object.entries(glossary).map(([term, meaning]) => `- ${term} (${connector}): ${meaning}`),
  );
  if (entries.length === 0) return '';
  const shown = takeWithin(entries, (entry) => entry, maxTokens);
  const left = entries.length - shown.length;
  const more = left > 0 ? [`- ${left} more terms are explained by bx.describe.`] : [];
  return ['\nGlossary:', ...shown, ...more].join('\n');
}

/** The lines of the first items, for as long as they fit. */
function takeWithin<T>(items: T[], line: (item: T) => string, maxTokens: number): string[] {
  const lines: string[] = [];
  let tokens = 0;
  for (const item of items) {
    const text = line(item);
    if ((tokens += estimateTokens(text) + 1) > maxTokens) break;
    lines.push(text);
  }
  return lines;
}

/** Tokenizers differ, but few give ASCII under 3.5 characters a token, or others under one. */
function estimateTokens(text: string): number {
  const ascii = text.replace(/\P{ASCII}/gu, '').length;
  return ascii / 3.5 + (text.length - ascii);
}
