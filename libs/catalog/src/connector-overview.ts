import type { Operation } from '@bx/plugin';
import { type Language, operationName } from './spelling.js';
import { splitName } from './split-name.js';
import { takeWithin } from './token-budget.js';

const TOPIC_TOKENS = 140;
/** A connector this small is found sooner by its operations' names than by a search. */
const FEW_OPERATIONS = 8;
const NAME_TOKENS = 100;

/** A line for each connector that has a `description`. */
export function describedConnectors(operations: Operation[]): string[] {
  return connectorsOf(operations).flatMap(([connector, [first]]) =>
    first?.connectorDescription ? `- ${connector}: ${oneLine(first.connectorDescription)}` : [],
  );
}

/** A line for every connector, however many there are, with words to search it by. */
export function connectorOverview(operations: Operation[], language: Language): string[] {
  const connectors = connectorsOf(operations);
  const small = connectors.filter(([, own]) => own.length <= FEW_OPERATIONS);
  return connectors.map(([connector, own]) => {
    const names = own.map((operation) => operationName(operation, language));
    const isListed =
      own.length <= FEW_OPERATIONS &&
      takeWithin(names, String, NAME_TOKENS / small.length).length === names.length;
    const words = isListed
      ? names
      : takeWithin(commonestTopics(own), String, TOPIC_TOKENS / connectors.length);
    const about = [oneLine(own[0]?.connectorDescription ?? ''), words.join(', ')].filter(Boolean);
    return `- ${connector} (${own.length})${about.length > 0 ? `: ${about.join('; ')}` : ''}`;
  });
}

function connectorsOf(operations: Operation[]): [string, Operation[]][] {
  return [...Map.groupBy(operations, (operation) => splitName(operation)[0])];
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}

function commonestTopics(operations: Operation[]): string[] {
  return [...Map.groupBy(operations.flatMap(topicsOf), (topic) => topic)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([topic]) => topic);
}

/** The word after the verb, as in `get_invoice_history`. */
function topicsOf(operation: Operation): string[] {
  const words = splitName(operation)[1].split('_');
  return words
    .slice(1, 2)
    .filter((word) => word.length > 3)
    .map((word) => word.replace(/(?<=[^sie])s$/, ''));
}
