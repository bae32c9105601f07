import { BxError, didYouMean, type Json, messageOf, withPlainNumbers } from '@bx/contract';
import formats from 'ajv-formats';
import { Ajv2020, type ErrorObject, type ValidateFunction } from 'ajv/dist/2020.js';
import { type BoundArguments, invalidArguments } from './bind-arguments.js';
import type { OpenApiDocument } from './document.js';
import { RequestSchemas } from './request-schema.js';
import { hostFieldsOf, type Route } from './route.js';

const MAX_REPORTED = 5;

/** Checks arguments against the API's own schemas, each compiled when first needed. */
export class ArgumentValidator {
  private readonly ajv = new Ajv2020({
    strict: false,
    logger: false,
    validateSchema: false,
    unicodeRegExp: false,
    addUsedSchema: false,
    verbose: true,
    inlineRefs: false,
    code: { optimize: false },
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
    const problems = new Set(validate.errors?.map(describe));
    throw invalidArguments(route, [...problems].slice(0, MAX_REPORTED).join(' '));
  }

  private compile(route: Route): ValidateFunction {
    const schemas = new RequestSchemas(this.document, route.body?.generated);
    const parameters = route.arguments.filter(({ location }) => location !== 'body');
    const types = parameters.map(({ name, schema }) => [name, schemas.convert(schema)] as const);
    const schema = {
      properties: {
        parameters: {
          properties: Object.fromEntries(types),
          required: parameters.filter(({ required }) => required).map(({ name }) => name),
        },
        body: schemas.convert(route.body?.schema, hostFieldsOf(route)),
      },
      required: route.body?.required ? ['body'] : [],
      $defs: schemas.definitions,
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

function describe({ instancePath, keyword, params, message, parentSchema }: ErrorObject): string {
  const path = instancePath.split('/').slice(2);
  if (keyword === 'required') return `${[...path, params.missingProperty].join('.')} is required.`;
  if (keyword === 'additionalProperties') {
    const name = String(params.additionalProperty).slice(0, 100);
    const known = Object.keys((parentSchema?.properties ?? {}) as object);
    return `There is no field "${[...path, name].join('.')}".${didYouMean(name, known)}`;
  }
  const choices =
    keyword === 'enum' ? `: ${JSON.stringify(params.allowedValues).slice(0, 600)}` : '';
  return `${path.join('.') || 'body'} ${message}${choices}.`;
}
