import { BxError, messageOf } from '@bx/errors';
import { type Json, withPlainNumbers } from '@bx/json';
import { Ajv2020, type ErrorObject, type ValidateFunction } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { type BoundArguments, invalidArguments } from './bind-arguments.js';
import type { OpenApiDocument } from './document.js';
import type { Route } from './route.js';

/** Checks arguments against the API's own schemas, each compiled when first needed. */
export class ArgumentValidator {
  // Vendors' schemas carry keywords and patterns that a strict validator would refuse.
  private readonly ajv = new Ajv2020({
    strict: false,
    logger: false,
    validateSchema: false,
    unicodeRegExp: false,
    addUsedSchema: false,
  });
  private readonly compiled = new Map<Route, ValidateFunction>();

  constructor(private readonly document: OpenApiDocument) {
    formats.default(this.ajv, ['date', 'uuid']);
  }

  check(route: Route, { parameters, body }: BoundArguments): void {
    const validate = this.compiled.get(route) ?? this.compile(route);
    const named = [...parameters].map(([{ name }, value]): [string, Json] => [name, value]);
    const data = { parameters: Object.fromEntries(named), ...(body !== undefined && { body }) };
    if (validate(withPlainNumbers(data))) return;
    throw invalidArguments(route, validate.errors?.map(describe).slice(0, 5).join(' ') ?? '');
  }

  private compile(route: Route): ValidateFunction {
    const parameters = route.arguments.filter(({ location }) => location !== 'body');
    const schema = {
      components: this.document.root.components,
      properties: {
        parameters: {
          properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
          required: parameters.filter(({ required }) => required).map(({ name }) => name),
        },
        body: route.body?.schema ?? {},
      },
    };
    try {
      const validate = this.ajv.compile(schema);
      this.compiled.set(route, validate);
      return validate;
    } catch (cause) {
      const message = `The schema of ${route.operation.name} cannot be used to check arguments: ${messageOf(cause)}`;
      throw new BxError('invalid_config', message, { cause });
    }
  }
}

function describe({ instancePath, keyword, params, message }: ErrorObject): string {
  const path = instancePath.split('/').slice(2);
  if (keyword === 'required') return `${[...path, params.missingProperty].join('.')} is required.`;
  const choices = keyword === 'enum' ? `: ${JSON.stringify(params.allowedValues)}` : '';
  return `${path.join('.') || 'body'} ${message}${choices}.`;
}
