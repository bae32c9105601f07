import { createRequire, SourceMap, type SourceMapPayload } from 'node:module';
import { parse, type Token } from 'acorn';
import { CellSyntaxError } from './cell-syntax-error.js';

type Amaro = typeof import('amaro');

/** Amaro throws plain objects. */
interface Refusal {
  code?: string;
  message: string;
  startLine?: number;
}

const WRAPPER = ';async function $bxCell(){';
const WRITTEN_WRAPPER = /async function \$bxCell\(\) ?\{/;
const IMPORT = /^import\b[^'"(]*(['"]).*?\1/gm;

/** TypeScript as JavaScript, with every statement on the line where it was. */
export function stripTypes(code: string): string {
  try {
    return toJavaScript(code);
  } catch (error) {
    if (!(error as Refusal).message.startsWith('Return statement')) throw syntaxError(error);
  }
  try {
    // Only a function can return, and none can import.
    const last = [...code.matchAll(IMPORT)].at(-1);
    const start = last ? last.index + last[0].length : 0;
    const wrapped = toJavaScript(`${code.slice(0, start)}${WRAPPER}${code.slice(start)}\n}`);
    return wrapped.slice(0, wrapped.lastIndexOf('}')).replace(WRITTEN_WRAPPER, '');
  } catch (error) {
    throw syntaxError(error);
  }
}

function toJavaScript(code: string): string {
  try {
    return transform(code, { mode: 'strip-only' }).code;
  } catch (error) {
    if ((error as Refusal).code !== 'UnsupportedSyntax') throw error;
  }
  // Enums, namespaces and parameter properties need code written for them.
  const { code: written, map = '' } = transform(code, { mode: 'transform', sourceMap: true });
  return onOriginalLines(written, new SourceMap(JSON.parse(map) as SourceMapPayload));
}

/** Amaro takes a while to load, and most cells have no types. */
const transform: Amaro['transformSync'] = (code, options) => {
  const require = createRequire(import.meta.url);
  try {
    return (require('amaro') as Amaro).transformSync(code, options);
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    // Its WebAssembly has trapped, and would fail every later cell too.
    for (const path of Object.keys(require.cache)) {
      if (path.includes('/amaro/')) delete require.cache[path];
    }
    throw new CellSyntaxError('The code is nested too deeply.');
  }
};

/** Written code ends its statements, so its line breaks can be dropped or multiplied freely. */
function onOriginalLines(written: string, map: SourceMap): string {
  const tokens: Token[] = [];
  parse(written, { ecmaVersion: 'latest', sourceType: 'module', locations: true, onToken: tokens });

  let text = '';
  let line = 0;
  let previous: Token | undefined;
  for (const token of tokens) {
    const { start = { line: 1, column: 0 }, end = start } = token.loc ?? {};
    if (start.line !== previous?.loc?.end.line) {
      const entry = map.findEntry(start.line - 1, start.column);
      const breaks = 'originalLine' in entry ? Math.max(0, entry.originalLine - line) : 0;
      text += '\n'.repeat(breaks);
      line += breaks;
    }
    if (previous && previous.end < token.start) text += ' ';
    text += written.slice(token.start, token.end);
    line += end.line - start.line;
    previous = token;
  }
  return text;
}

function syntaxError(error: unknown): CellSyntaxError {
  const { message, startLine } = error as Refusal;
  return new CellSyntaxError(message, startLine);
}
