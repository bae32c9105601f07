import type { FlowsConfig } from '@bx/config';
import { findIdleFlows, type FlowOperation, flowsOf, type OperationFlows } from '@bx/policy';
import type { Verdict } from './doctor-checks.js';

const MAX_LISTED = 12;

/** Which text is untrusted and which arguments are destinations, with alike operations on one line. */
export function flows(config: FlowsConfig, operations: FlowOperation[]): Verdict {
  const lines = (heading: string, describe: (flows: OperationFlows) => string): string[] =>
    [...Map.groupBy(operations, (operation) => describe(flowsOf(config, operation)))]
      .filter(([text]) => text)
      .map(([text, alike]) => `${heading} ${listed(alike.map(({ name }) => name))}: ${text}.`);

  const idle = findIdleFlows(config, operations);
  const destinations = lines('Destinations of', destinationsOf);
  const detail = [
    ...idle,
    ...lines('Untrusted in', untrustedOf),
    ...(destinations.length > 0 ? destinations : ['No declared argument is a destination.']),
    ...lines('Denied after', ({ notTo }) => notTo.join(', ')),
  ].join('\n');
  return { detail, warning: idle.length > 0 };
}

function untrustedOf({ untrusted: { extent, fields, except, origin } }: OperationFlows): string {
  const but = except.length > 0 ? ` but ${except.join(', ')}` : '';
  const text = {
    whole: `the whole result${but}`,
    by_name: [...fields, `text whose name is not that of a code or an address${but}`].join(', '),
    fields: shortened(fields),
  }[extent];
  return withOrigin(text, origin);
}

function destinationsOf({ destinations }: OperationFlows): string {
  const links = destinations.links.map((name) => `links in ${name}`);
  return withOrigin(shortened([...destinations.arguments, ...links]), destinations.origin);
}

function withOrigin(text: string, origin: string): string {
  return text && origin === 'config' ? `${text} (from the config)` : text;
}

/** A large schema repeats a few names under hundreds of paths. */
function shortened(paths: string[]): string {
  if (paths.length <= MAX_LISTED) return listed(paths);
  return listed([...new Set(paths.map((path) => path.slice(path.lastIndexOf('.') + 1)))]);
}

function listed(names: string[]): string {
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '';
  return names.slice(0, MAX_LISTED).join(', ') + more;
}
