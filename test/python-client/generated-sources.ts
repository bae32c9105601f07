import 'reflect-metadata';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { pascalCase } from 'change-case';
import { z } from 'zod';
import { CONTROLLERS } from '../../apps/orchestrator/src/features.js';
import { openApiDocument } from '../../apps/orchestrator/src/http/openapi-document.js';
import { methodsFor, type Operation } from './python-routes.js';
import { PythonTypes, type Schema, shapeOf } from './python-types.js';

const HEADER = `# \`npm run docs\` writes this file from the OpenAPI document.
# ruff: noqa: E501, I001
# fmt: off
`;

/** `runSchema` names its shape Run, as it does for TypeScript. */
async function namesInContract() {
  const names = new Map<string, string>();
  for (const file of globSync(join(PACKAGE_ROOT, 'libs/contract/src/api/*.schema.ts')).sort()) {
    for (const [name, schema] of Object.entries(await import(file))) {
      if (!(schema instanceof z.ZodObject) || /(Params|Query)Schema$/.test(name)) continue;
      const io = name.startsWith('new') ? 'input' : 'output';
      const shape = shapeOf(z.toJSONSchema(schema, { io, unrepresentable: 'any' }) as Schema);
      if (!names.has(shape)) names.set(shape, pascalCase(name.replace(/Schema$/, '')));
    }
  }
  return names;
}

/** The generated files of the Python client, by name. */
export async function generatedSources() {
  const sources: Record<string, string> = {};
  const types = new PythonTypes(await namesInContract());
  const { paths } = JSON.parse(JSON.stringify(openApiDocument(CONTROLLERS)));
  const methods = Object.entries<Record<string, Operation>>(paths).flatMap(([path, operations]) =>
    Object.entries(operations)
      // A redirect is for a browser.
      .filter(([, { responses }]) => !responses[303])
      .map(([verb, operation]) => methodsFor(verb, path, operation, types)),
  );
  const asyncMethods = methods.map((method) => method.async).join('\n\n');

  sources['types.py'] = `${HEADER}
from decimal import Decimal
from typing import Any, Literal, NotRequired, TypedDict


${types.source}
`;
  sources['_routes.py'] = `${HEADER}
from collections.abc import AsyncGenerator
from decimal import Decimal
from typing import Any, Literal, cast

from . import types
from ._blocking import blocking, iterating
from ._transport import ABSENT, Event, Transport, given, segment


class AsyncRoutes(Transport):
${asyncMethods}


class Routes:
${methods.map((method) => method.blocking).join('\n')}
`;
  return sources;
}
