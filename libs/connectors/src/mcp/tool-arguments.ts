import { type Json, type JsonObject, withPlainNumbers } from '@bx/contract';
import type { Operation, Parameter } from '@bx/plugin';
import type { Tool } from '@modelcontextprotocol/client';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { checkArgumentNames, refuseArguments } from '../keyword-arguments.js';
import { conform } from '../openapi/conform-value.js';
import { OpenApiDocument, type Schema } from '../openapi/document.js';
import { argumentName } from '../openapi/operation-names.js';

const LENIENT = {
  strict: false,
  logger: false,
  validateSchema: false,
  unicodeRegExp: false,
} as const;

/** Turns keyword arguments into a tool's, and checks them before anybody is asked to approve them. */
export class ToolArguments {
  /** Under the names that code writes. */
  readonly parameters: Parameter[];
  private readonly declared: Map<string, Parameter>;
  private readonly validate: ValidateFunction;
  private readonly document: OpenApiDocument;

  constructor(
    private readonly schema: Tool['inputSchema'],
    declared: Parameter[],
  ) {
    this.document = new OpenApiDocument(schema as object);
    this.declared = new Map(declared.map((parameter) => [argumentName(parameter.name), parameter]));
    if (this.declared.size < declared.length) throw new Error('two arguments would share a name');
    this.parameters = [...this.declared].map(([name, parameter]) => ({ ...parameter, name }));
    const isOldDraft = /draft-0\d/.test(String(schema.$schema));
    this.validate = (isOldDraft ? new Ajv(LENIENT) : new Ajv2020(LENIENT)).compile(schema);
  }

  bind(operation: Operation, args: JsonObject): JsonObject {
    if (!this.schema.additionalProperties) checkArgumentNames(operation, args);
    const bound = this.rename(operation, args);
    if (this.validate(withPlainNumbers(bound))) return bound;
    throw refuseArguments(
      operation,
      this.validate.errors?.slice(0, 5).map(describe).join(' ') ?? '',
    );
  }

  /** Under the tool's own names, and not checked. */
  rename(operation: Operation, args: JsonObject): JsonObject {
    return Object.fromEntries(
      Object.entries(args).flatMap(([name, value]): [string, Json][] => {
        const parameter = this.declared.get(name);
        if (!parameter) return this.undeclared(operation, name, value);
        // The signature shows `= None` for all that is optional, also where the tool takes no null.
        if (value === null && !parameter.required && !/None|Any/.test(parameter.type)) return [];
        return [
          [
            parameter.name,
            conform(this.document, this.schema.properties?.[parameter.name] as Schema, value),
          ],
        ];
      }),
    );
  }

  /** A second spelling would let a declared argument slip past the rules that name it. */
  private undeclared(operation: Operation, name: string, value: Json): [string, Json][] {
    if (!this.declared.has(argumentName(name))) return [[name, value]];
    throw refuseArguments(operation, `Write ${name} as ${argumentName(name)}.`);
  }
}

function describe({ instancePath, keyword, params, message }: ErrorObject): string {
  const path = instancePath.split('/').slice(1);
  if (keyword === 'required') return `${[...path, params.missingProperty].join('.')} is required.`;
  const choices =
    keyword === 'enum' ? `: ${JSON.stringify(params.allowedValues).slice(0, 600)}` : '';
  return `${path.join('.') || 'The arguments'} ${message}${choices}.`;
}
