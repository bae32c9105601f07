import type { Json } from '@bx/contract';
import type { OpenApiDocument, Parameter } from './document.js';
import { argumentName } from './operation-names.js';
import type { Argument, Route } from './route.js';
import { flatten, flattenOrAny, isNullable } from './schema-shapes.js';

/** Headers that belong to HTTP itself, or that would send the request somewhere else. */
const HOST_HEADERS = new RegExp(
  '^(authorization|cookie|host|accept(-charset|-encoding)?|content-.*|connection|transfer-encoding' +
    '|te|upgrade|expect|keep-alive|forwarded|proxy-.*|x-forwarded-.*|x-real-ip|x-host' +
    '|x-.*method.*|x-(original|rewrite)-ur[il])$',
);

export interface ArgumentRules {
  /** Credentials, paging and the like, which the proxy fills in. */
  isSetByHost: (parameter: Parameter) => boolean;
  /** Values from config, by keyword or by the system's own name. */
  fixed: Map<string, Json>;
}

/** Path, query, header and body fields as one list of keyword arguments. */
export function importArguments(
  document: OpenApiDocument,
  { path, parameters, fields }: { path: string; parameters: Parameter[]; fields: Parameter[] },
  rules: ArgumentRules,
): Pick<Route, 'arguments' | 'fixed'> {
  const inPath = [...path.matchAll(/\{([^}]+)\}/g)].map(([, name = '']) => name);
  const undeclared = [...new Set(inPath)]
    .filter((name) => !parameters.some((one) => one.in === 'path' && one.name === name))
    .map((name): Parameter => ({ name, in: 'path' }));
  const isForCode = (parameter: Parameter): boolean => {
    if (parameter.in === 'path') return inPath.includes(parameter.name);
    if (parameter.in === 'header' && HOST_HEADERS.test(parameter.name.toLowerCase())) return false;
    return parameter.in !== 'cookie' && !rules.isSetByHost(parameter);
  };

  const open: Argument[] = [];
  const fixed = new Map<Argument, Json>();
  for (const parameter of [...undeclared, ...parameters, ...fields].filter(isForCode)) {
    const argument = toArgument(document, parameter);
    if (argument.location !== 'body') {
      const value = rules.fixed.get(argument.name) ?? rules.fixed.get(argument.wireName);
      if (value !== undefined) {
        fixed.set(argument, value);
        continue;
      }
      while (open.some(({ name }) => name === argument.name)) argument.name += `_${parameter.in}`;
    }
    open.push(argument);
  }
  return { arguments: open, fixed };
}

function toArgument(document: OpenApiDocument, parameter: Parameter): Argument {
  const [media] = Object.values(parameter.content ?? {});
  const schema = parameter.schema ?? media?.schema ?? {};
  const shape =
    parameter.in === 'body' ? flattenOrAny(document, schema) : flatten(document, schema);
  return {
    name: argumentName(parameter.name),
    wireName: parameter.name,
    location: parameter.in as Argument['location'],
    required: parameter.in === 'path' || (parameter.required ?? false),
    description: parameter.description ?? shape.description,
    style: media ? 'json' : parameter.style,
    explode: parameter.explode,
    schema,
    isNullable: isNullable(shape),
  };
}
