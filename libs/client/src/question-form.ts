import type { InputRequest, Question } from '@bx/contract';
import { jsonOrText } from '../../contract/src/basics.js';

/** One thing for a person to type or choose. */
export interface FormField {
  name: string;
  /** Absent for the only field of a question, which its text describes. */
  title?: string;
  description?: string;
  isRequired: boolean;
  /** `json` is for whatever has no simpler form. */
  type: 'string' | 'number' | 'integer' | 'boolean' | 'json';
  /** By the text that stands for each. */
  choices?: Map<string, unknown>;
}

interface Schema {
  type?: unknown;
  title?: string;
  description?: string;
  enum?: readonly unknown[] | null;
  properties?: Record<string, Schema>;
  required?: string[];
}

const SIMPLE_TYPES = ['string', 'number', 'integer', 'boolean'] as const;

/** A question as a terminal, a page or an MCP client puts it to a person. */
export class QuestionForm {
  readonly text: string;
  readonly fields: FormField[];
  private readonly isObject: boolean;

  constructor(request: Pick<InputRequest, 'arguments'>) {
    const { question, choices, schema: given } = request.arguments as Question;
    const schema: Schema = given ?? { type: 'string' };
    const properties = Object.entries(choices || schema.enum ? {} : (schema.properties ?? {}));
    this.text = question;
    this.isObject = properties.length > 0;
    this.fields = this.isObject
      ? properties.map(([name, one]) => ({
          ...fieldOf(name, one),
          title: one.title ?? name,
          isRequired: !!schema.required?.includes(name),
        }))
      : [fieldOf('answer', { ...schema, enum: choices ?? schema.enum })];
  }

  /** What does not fit is passed on as it is, for the server to say why. */
  resultOf(entered: Record<string, unknown>): unknown {
    const values = this.fields
      .filter(({ name, isRequired }) => isRequired || (entered[name] ?? '') !== '')
      .map((field): [string, unknown] => [field.name, valueOf(field, entered[field.name])]);
    return this.isObject ? Object.fromEntries(values) : (values[0]?.[1] ?? null);
  }
}

function fieldOf(name: string, schema: Schema): FormField {
  const { description } = schema;
  const declared = [schema.type].flat();
  const type = SIMPLE_TYPES.find((one) => declared.includes(one)) ?? 'json';
  const choices = schema.enum ? labelled(schema.enum) : undefined;
  return { name, description, isRequired: true, type, choices };
}

function labelled(choices: readonly unknown[]): Map<string, unknown> {
  const plain = new Map(
    choices.map((one) => [typeof one === 'string' ? one : JSON.stringify(one), one]),
  );
  const isClear = plain.size === choices.length && !plain.has('');
  return isClear ? plain : new Map(choices.map((one) => [JSON.stringify(one), one]));
}

function valueOf({ type, choices }: FormField, entered: unknown): unknown {
  if (typeof entered !== 'string') return entered;
  if (choices?.has(entered)) return choices.get(entered);
  return type === 'string' ? entered : jsonOrText(entered);
}
