import { BxError, isJsonObject, type JsonObject, messageOf } from '@bx/contract';
import type {
  Connector,
  Invocation,
  Operation,
  RecordDefinition,
  RecordRead,
  Reply,
  WriteFacts,
} from '@bx/plugin';
import type { ToolArguments } from '../mcp/tool-arguments.js';
import { argumentName } from '../openapi/operation-names.js';
import { withOrdinaryNumbers } from './plugin-values.js';

/** An operation as a plugin defines it, or as the config declares it. */
export interface Defined {
  /** The name that `record` knows it by. */
  own: string;
  operation: Operation;
  arguments: ToolArguments;
  record?: RecordDefinition;
  prepare(bound: JsonObject): (invocation: Invocation) => Promise<Reply>;
  placed?(values: JsonObject): JsonObject;
  /** What a write makes of its record's fields, where they are not simply its arguments. */
  fieldsSetBy?(values: JsonObject, before: JsonObject): JsonObject;
}

interface Settings {
  /** Where errors say that the operations are. */
  section: string;
  volatile: string[];
  close(): unknown;
}

interface RecordLink {
  read: Operation;
  /** As code writes them. */
  by: string[];
  list?: Operation;
}

/** The connector that a set of short definitions stands for. */
export class DefinedConnector implements Connector {
  readonly operations: Operation[];
  readonly skipped = [];
  readonly resendWindowMs = 0;
  private readonly defined: Map<string, Defined>;
  private readonly records = new Map<Operation, RecordLink>();
  /** For the reads that show records: the arguments that say which one. */
  private readonly identifying = new Map<Operation, string[]>();

  constructor(
    entries: Defined[],
    private readonly settings: Settings,
  ) {
    this.defined = new Map(entries.map((entry) => [entry.operation.name, entry]));
    for (const entry of entries) {
      within(`${settings.section}.${entry.own}.record`, () => this.link(entry));
    }
    this.operations = entries.map(({ operation }) => operation);
  }

  prepare(operation: Operation, args: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const defined = this.defined.get(operation.name)!;
    const bound = defined.arguments.bind(operation, args);
    return defined.prepare(bound);
  }

  placed(operation: Operation, args: JsonObject): JsonObject | undefined {
    const defined = this.defined.get(operation.name)!;
    return defined.placed?.(defined.arguments.rename(operation, args));
  }

  inspectWrite(operation: Operation, args: JsonObject): WriteFacts {
    const defined = this.defined.get(operation.name)!;
    const { change } = defined.record ?? {};
    const link = this.records.get(operation);
    const record = link && { ...recordOf(link, args), volatile: this.settings.volatile };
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
      applyTo: (before) => {
        if (change === 'delete' || hasNoValues) return null;
        const old = isJsonObject(before) ? before : {};
        return { ...old, ...(defined.fieldsSetBy?.(values, old) ?? values) };
      },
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
    await this.settings.close();
  }

  private link({ operation: write, record }: Defined): void {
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
    const { operation } = [...this.defined.values()].find((one) => one.own === own) ?? {};
    if (operation?.effect === 'read' && operation.returns.list === isList) return operation;
    throw new Error(`there is no ${isList ? 'list' : 'read of one record'} named ${own}`);
  }
}

function recordOf({ read, by, list }: RecordLink, args: JsonObject): Omit<RecordRead, 'volatile'> {
  const place = picked(args, by);
  return {
    operation: read,
    args: place,
    place,
    list: list && { operation: list, place: {}, key: by[0]! },
  };
}

function picked(args: JsonObject, names: string[]): JsonObject {
  const given = names.filter((name) => (args[name] ?? null) !== null);
  return withOrdinaryNumbers(Object.fromEntries(given.map((name) => [name, args[name]!])));
}

export function within<T>(path: string, step: () => T): T {
  try {
    return step();
  } catch (cause) {
    throw new BxError('invalid_config', `${path}: ${messageOf(cause)}`, { cause });
  }
}
