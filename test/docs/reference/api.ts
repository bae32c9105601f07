import 'reflect-metadata';
import { approvalSchema, cellSchema, overviewSchema, runSchema } from '@bx/contract';
import type { z } from 'zod';
import { CONTROLLERS } from '../../../apps/orchestrator/src/features.js';
import { endpointsOf } from '../../../apps/orchestrator/src/http/endpoint.js';
import { type Key, keysOf } from './schema-keys.js';
import { code, sentences, table } from './table.js';

const ENDPOINTS = endpointsOf(CONTROLLERS)
  .map(([, spec]) => spec)
  .filter(({ route }) => !/^(GET|DELETE) \/mcp$/.test(route));

function fieldsOf(schema?: z.ZodType) {
  return schema ? keysOf(schema).filter(({ path }) => !path.includes('.')) : [];
}

function meaningOf({ description, choices }: Key) {
  return sentences(choices.map(code).join(', '), description);
}

export function routes() {
  const rows = ENDPOINTS.map(({ route, summary, isPublic, query, body }) => {
    const parameters = fieldsOf(query).map(({ path }) => path);
    const fields = fieldsOf(body).map(({ path, isRequired }) => (isRequired ? path : `${path}?`));
    const takes = [
      parameters.length > 0 && code(`?${parameters.join('&')}`),
      fields.length > 0 && code(`{ ${fields.join(', ')} }`),
    ];
    return [
      code(route),
      isPublic ? `${summary} (public)` : summary,
      takes.filter(Boolean).join(' '),
    ];
  });
  return table(['Route', 'Does', 'Query and body'], rows);
}

export function parameters() {
  const rows = new Map<string, string[]>();
  for (const { route, query, body } of ENDPOINTS) {
    for (const key of [...fieldsOf(query), ...fieldsOf(body)]) {
      const meaning = meaningOf(key);
      const id = key.path + meaning;
      if (meaning && !rows.has(id)) rows.set(id, [code(key.path), code(route), meaning]);
    }
  }
  return table(['Name', 'As in', 'Meaning'], [...rows.values()]);
}

export function shapes() {
  const schemas = {
    Run: runSchema,
    Cell: cellSchema,
    Approval: approvalSchema,
    Overview: overviewSchema,
  };
  const sections = Object.entries(schemas).map(([name, schema]) => {
    const keys = keysOf(schema, '', ['cells', 'artifacts', 'children', 'withheld', 'series']);
    const rows = keys.filter(meaningOf).map((key) => [code(key.path), meaningOf(key)]);
    const others = fieldsOf(schema).filter((key) => !meaningOf(key));
    const also = `It also has ${others.map(({ path }) => code(path)).join(', ')}.`;
    return `### ${name}\n\n${table(['Field', 'Meaning'], rows)}\n\n${also}`;
  });
  return sections.join('\n\n');
}
