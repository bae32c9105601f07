import { BxError, messageOf } from '@bx/contract';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { Issue } from './schema-issues.js';
import { readTextFile } from './text-file.js';

const MAX_CONFIG_BYTES = 4 * 1024 * 1024;
const MAX_REPORTED = 20;

const USUAL_MISTAKES: [RegExp, string][] = [
  [/[[{,].*[^"']\$\{/, '. Inside { } or [ ], write "${NAME}" in quotes.'],
  [/[\u00A0\u3000]/, '. The line has a no-break or full-width space; use a plain one.'],
  [/^```/, '. Remove the Markdown fence.'],
];

/** A parsed YAML file that can say on which line a problem is. */
export class YamlSource {
  readonly value: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(private readonly file: string) {
    const text = readTextFile(file, MAX_CONFIG_BYTES).replace(/\r\n?/g, '\n');
    // Pretty errors would quote the line, which may hold a secret.
    const options = { lineCounter: this.lines, prettyErrors: false, merge: true };
    this.document = parseDocument(text, options);

    const [error] = this.document.errors;
    if (error) {
      const { line } = this.lines.linePos(error.pos[0]);
      const source = text.split('\n')[line - 1] ?? '';
      const advice = USUAL_MISTAKES.find(([pattern]) => pattern.test(source))?.[1] ?? '';
      throw new BxError('invalid_config', `${file}:${line}: ${error.message}${advice}`);
    }
    try {
      this.value = this.document.toJS() ?? {};
      JSON.stringify(this.value); // An alias inside its own anchor would never end.
    } catch (cause) {
      throw new BxError('invalid_config', `${file}: ${messageOf(cause)}`, { cause });
    }
  }

  refuse(issues: Issue[]): BxError {
    const described = issues
      .map((issue) => ({ ...issue, line: this.lineOf(issue.path) }))
      .sort((a, b) => a.line - b.line)
      .slice(0, MAX_REPORTED)
      .map(
        ({ path, message, line }) =>
          `${this.file}:${line}: ${path.map(String).join('.') || 'the file'} ${message}`,
      );
    return new BxError('invalid_config', described.join('\n'));
  }

  /** The line of the deepest part of the path that the file has. */
  private lineOf(path: PropertyKey[]): number {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      if (isMap(node)) {
        const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
        // One `auth` mapping is read as a list of one, which adds a step that the file lacks.
        if (!pair && step === 0) continue;
        if (isNode(pair?.key)) offset = pair.key.range?.[0] ?? offset;
        node = pair?.value;
      } else if (isSeq(node)) {
        node = node.items[Number(step)];
        if (isNode(node)) offset = node.range?.[0] ?? offset;
      }
    }
    return this.lines.linePos(offset).line;
  }
}
