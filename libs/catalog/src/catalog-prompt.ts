import type { Operation } from '@bx/plugin';
import { connectorOverview, describedConnectors } from './connector-overview.js';
import { returnsOf } from './signature.js';
import { type Language, operationName, parameterName } from './spelling.js';
import { splitName } from './split-name.js';
import { takeWithin } from './token-budget.js';
import { typeText } from './type-text.js';

const DEFAULT_TOKENS = 2000;
const GLOSSARY_TOKENS = { listed: 600, searched: 140 };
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
  if (listing) {
    const described = describedConnectors(operations);
    const connectors = described.length > 0 ? ['Connectors:', ...described] : [];
    return (
      [...connectors, listing, ...queryAdvice(operations)].join('\n') +
      glossaryText(operations, GLOSSARY_TOKENS.listed)
    );
  }

  const search = `Find them with ${print('bx.search("a few words")')}.`;
  const heading = `There are ${operations.length} operations. ${search} ${lookUp}`;
  const glossary = glossaryText(operations, GLOSSARY_TOKENS.searched);
  return (
    [heading, ...connectorOverview(operations, language), ...queryAdvice(operations)].join('\n') +
    glossary
  );
}

/** A model that is not told so fetches whole tables, to filter and add them up itself. */
function queryAdvice(operations: Operation[]): string[] {
  const lists = operations.filter(
    ({ entity, returns }) => entity?.does === 'records' && returns.list,
  );
  const connectors = new Set(lists.map((list) => splitName(list)[0]));
  if (connectors.size === 0) return [];
  return [
    `The lists of ${[...connectors].join(', ')} take OData options as text. Let the system filter, join and sum, and fetch only what you need:`,
    `  filter="status eq 'open' and day ge 2026-01-31", select="a,b", orderby="a desc", expand="relation($select=c)",`,
    '  apply="groupby((a,relation/c),aggregate(b with sum as total,$count as n))". If apply is refused, sum in code.',
  ];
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
