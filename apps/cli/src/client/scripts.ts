import { extname } from 'node:path';
import type { BxClient } from '@bx/client';
import { readTextFile } from '@bx/config';
import {
  BxError,
  MAX_CODE_CHARS,
  type NewScriptParameter,
  jsonOrText,
  type Script,
  type ScriptCell,
  type ScriptParameter,
} from '@bx/contract';
import { heading, indented, plain, print, printJson, table } from '../terminal.js';
import { chooseAgent, connect, type Output, type Target } from './connection.js';
import { type FileOptions, sessionWithFiles } from './files.js';
import { reportRun } from './run.js';
import { describeWithheld } from './withheld-view.js';

const LANGUAGE_BY_EXTENSION: Record<string, ScriptCell['language']> = {
  '.js': 'javascript',
  '.ts': 'typescript',
};
const MAX_BYTES_PER_CHAR = 4;
const LISTED_DESCRIPTION_CHARS = 60;

interface SaveOptions extends Output {
  run?: string;
  code?: string[];
  param?: string[];
  operation?: string[];
  description?: string;
  agent?: string;
}

export async function listScripts(name: string | undefined, { json }: Output): Promise<void> {
  const client = connect();
  const scripts = await (name ? client.scriptVersions(name) : client.scripts());
  if (json) return printJson(scripts);
  if (scripts.length === 0) return print('No script is saved. Save a run with: bx scripts save');
  const rows = scripts.map(({ name, version, subject, parameters, description }) => [
    `${name}@${version}`,
    subject,
    parameters.map((parameter) => parameter.name).join(', '),
    [...description.replace(/\s+/g, ' ')].slice(0, LISTED_DESCRIPTION_CHARS).join(''),
  ]);
  print(table([['SCRIPT', 'SAVED BY', 'PARAMETERS', 'DESCRIPTION'], ...rows]));
}

export async function saveScript(name: string, options: SaveOptions): Promise<void> {
  if (!options.run && !options.code) {
    throw new BxError('invalid_request', 'Give --run ID, or --code FILE.');
  }
  const client = connect();
  const script = await client.saveScript({
    name,
    description: options.description,
    runId: options.run,
    cells: options.code?.map((file) => ({
      language: LANGUAGE_BY_EXTENSION[extname(file)],
      code: readTextFile(file, MAX_CODE_CHARS * MAX_BYTES_PER_CHAR),
    })),
    agent: options.run ? options.agent : await chooseAgent(client, options),
    parameters: options.param?.map(toParameter),
    operations: options.operation,
  });
  printScript(script, options);
}

export async function showScript(name: string, options: Output): Promise<void> {
  printScript(await findScript(connect(), name), options);
}

export async function runScript(
  reference: string,
  assignments: string[],
  options: Target & FileOptions,
): Promise<void> {
  const client = connect();
  const { name, version, agent, args } = await scriptWithArguments(client, reference, assignments);
  const sessionId = options.file
    ? await sessionWithFiles(client, { ...options, agent })
    : options.session;
  const wanted = { version, arguments: args, sessionId, dryRun: options.dryRun };
  await reportRun(client, await client.runScript(name, wanted, { wait: false }), options);
}

export async function deleteScript(name: string): Promise<void> {
  await connect().deleteScript(name);
  print(plain(`Deleted ${name}.`));
}

export async function scriptWithArguments(
  client: BxClient,
  reference: string,
  assignments: string[],
): Promise<Script & { args: Record<string, unknown> }> {
  const script = await findScript(client, reference);
  const args = assignments.map((text) => toArgument(text, script.parameters));
  return { ...script, args: Object.fromEntries(args) };
}

function findScript(client: BxClient, reference: string): Promise<Script> {
  const [, name = reference, version] = /^(.+)@(\d+)$/.exec(reference) ?? [];
  return client.getScript(name, { version: version ? Number(version) : undefined });
}

function printScript(script: Script, { json }: Output): void {
  if (json) return printJson(script);
  const { name, version, subject, agent, description, parameters, operations, cells } = script;
  print(plain(`${name}@${version}, saved by ${subject} for the agent ${agent}\n${description}`));
  print(plain(`It can call ${operations.join(', ') || 'nothing'}.`));
  if (script.withheld) return print(plain(describeWithheld(script.withheld)));
  if (parameters.length > 0) {
    heading('Parameters');
    const rows = parameters.map((one) => [
      one.name,
      one.type,
      one.default === undefined ? 'required' : `default ${JSON.stringify(one.default)}`,
      one.description ?? '',
    ]);
    print(indented(table(rows)));
  }
  for (const [index, { language, code, dryRun }] of cells.entries()) {
    heading(`Cell ${index + 1} (${language}${dryRun ? ', as a dry run' : ''})`);
    print(indented(code));
  }
}

function toParameter(text: string): NewScriptParameter {
  const [name, literal] = splitAssignment(text);
  return { name, replaces: literal === undefined ? undefined : jsonOrText(literal) };
}

/** A parameter's type decides, so that the code 007 stays text. */
function toArgument(text: string, parameters: ScriptParameter[]): [string, unknown] {
  const [name, value] = splitAssignment(text);
  if (value === undefined) {
    throw new BxError('invalid_request', `Write the argument "${text}" as name=value.`);
  }
  const isText = parameters.find((one) => one.name === name)?.type === 'string';
  return [name, isText ? value : jsonOrText(value)];
}

function splitAssignment(text: string): [name: string, value?: string] {
  const at = text.indexOf('=');
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}
