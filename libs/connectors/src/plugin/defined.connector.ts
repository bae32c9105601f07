import { BxError, isJsonObject, type JsonObject, messageOf } from '@bx/contract';
import type {
  CallContext,
  Connector,
  ConnectorDefinition,
  Invocation,
  Operation,
  RecordRead,
  Reply,
  WriteFacts,
} from '@bx/plugin';
import { argumentName } from '../openapi/operation-names.js';
import { DefinedOperation } from './defined-operation.js';
import { withOrdinaryNumbers } from './plugin-values.js';

interface RecordLink {
  read: Operation;
  /** As code writes them. */
  by: string[];
  list?: Operation;
}

/** The connector that a plugin's short definition stands for. */
export class DefinedConnector implements Connector {
  readonly operations: Operation[];
  readonly skipped = [];
  readonly resendWindowMs = 0;
  private readonly defined = new Map<string, DefinedOperation>();
  private readonly records = new Map<Operation, RecordLink>();
  /** For the reads that show records: the arguments that say which one. */
  private readonly identifying = new Map<Operation, string[]>();

  constructor(
    private readonly name: string,
    private readonly definition: ConnectorDefinition,
  ) {
    const entries = Object.entries(definition.operations);
    for (const [own, operation] of entries) {
      const full = `${name}.${own}`;
      within(`operations.${own}`, () =>
        this.defined.set(full, new DefinedOperation(full, operation)),
      );
    }
    for (const [own] of entries) {
      within(`operations.${own}.record`, () => this.link(this.defined.get(`${name}.${own}`)!));
    }
    this.operations = [...this.defined.values()].map(({ operation }) => operation);
  }

  prepare(operation: Operation, args: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const defined = this.defined.get(operation.name)!;
    const bound = defined.arguments.bind(operation, args);
    return (invocation) => defined.call(bound, invocation as CallContext);
  }

  inspectWrite(operation: Operation, args: JsonObject): WriteFacts {
    const defined = this.defined.get(operation.name)!;
    const { change } = defined.definition.record ?? {};
    const link = this.records.get(operation);
    const record = link && recordOf(link, args);
    const others = Object.entries(args).filter(([name]) => !link?.by.includes(name));
    const values = defined.arguments.rename(operation, Object.fromEntries(others));
    const hasNoValues = !!link && !change && Object.keys(values).length === 0;
    return {
      fields: args,
      content: withOrdinaryNumbers(defined.arguments.rename(operation, args)),
      readOnly: {},
      path: record ? JSON.stringify([record.operation.name, record.place]) : '',
      setsState: !!change,
      record,
      applyTo: (before) =>
        change === 'delete' || hasNoValues
          ? null
          : { ...(isJsonObject(before) && before), ...values },
    };
  }

  placeOf(operation: Operation, args: JsonObject): JsonObject | undefined {
    const names = this.identifying.get(operation);
    return names && picked(args, names);
  }

  lookupFor(): undefined {
    return undefined;
  }

  async close(): Promise<void> {
    await this.definition.close?.();
  }

  private link({ operation: write, definition: { record } }: DefinedOperation): void {
    if (!record) return;
    if (write.effect !== 'write') throw new Error('only a write has one');
    const read = this.readNamed(record.read, false);
    const list = record.list === undefined ? undefined : this.readNamed(record.list, true);
    const by = record.by.map(argumentName).sort();
    for (const { name, parameters } of [write, read]) {
      const absent = by.find((key) => !parameters.some((parameter) => parameter.name === key));
      if (absent) throw new Error(`${name} has no argument ${absent}`);
    }
    const unmet = read.parameters.find(({ name, required }) => required && !by.includes(name));
    if (unmet) throw new Error(`by lacks ${unmet.name}, which ${read.name} needs`);
    if (String(this.identifying.get(read) ?? by) !== String(by)) {
      throw new Error(`another write finds the record of ${read.name} by other arguments`);
    }
    if (list && by.length !== 1) throw new Error('list needs exactly one argument in by');

    write.record = read.name;
    this.records.set(write, { read, by, list });
    this.identifying.set(read, by);
    if (list) this.identifying.set(list, []);
  }

  private readNamed(own: string, isList: boolean): Operation {
    const { operation } = this.defined.get(`${this.name}.${own}`) ?? {};
    if (operation?.effect === 'read' && operation.returns.list === isList) return operation;
    throw new Error(`there is no ${isList ? 'list' : 'read of one record'} named ${own}`);
  }
}

function recordOf({ read, by, list }: RecordLink, args: JsonObject): RecordRead {
  const place = picked(args, by);
  return {
    operation: read,
    args: place,
    place,
    list: list && { operation: list, place: {}, key: by[0]! },
    volatile: [],
  };
}

function picked(args: JsonObject, names: string[]): JsonObject {
  const given = names.filter((name) => (args[name] ?? null) !== null);
  return withOrdinaryNumbers(Object.fromEntries(given.map((name) => [name, args[name]!])));
}

function within(path: string, step: () => unknown): void {
  try {
    step();
  } catch (cause) {
    throw new BxError('invalid_config', `${path}: ${messageOf(cause)}`, { cause });
  }
}
