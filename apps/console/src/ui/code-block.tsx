import { Prism, normalizeTokens, type Token } from 'prism-react-renderer';
import { type ReactNode, useMemo } from 'react';
import classes from './code-block.module.css';
import { revealHidden } from './reveal-hidden.js';

/** Colouring more than this would stall the page. */
const MAX_COLORED_CHARS = 40_000;

export interface Line {
  tokens: Token[];
  number?: number;
  mark?: 'added' | 'removed' | 'failed';
}

const SIGNS = { added: '+', removed: '−', failed: '!' };

export function linesOf(code: string, language: string): Line[] {
  const text = revealHidden(code.trimEnd());
  const grammar = text.length > MAX_COLORED_CHARS ? undefined : Prism.languages[language];
  const lines = normalizeTokens(grammar ? Prism.tokenize(text, grammar) : [text]);
  return lines.map((tokens, index) => ({ tokens, number: index + 1 }));
}

export function CodeLines({ lines }: { lines: Line[] }): ReactNode {
  return (
    <pre className={classes.code} tabIndex={0}>
      <code>
        {lines.map(({ tokens, number, mark }, index) => (
          <span
            key={index}
            data-line={number ?? ''}
            data-mark={mark}
            data-sign={mark && SIGNS[mark]}
          >
            {tokens.map(({ types, content, empty }, place) => (
              <span key={place} data-token={types.at(-1)}>
                {empty ? '' : content}
              </span>
            ))}
            {'\n'}
          </span>
        ))}
      </code>
    </pre>
  );
}

interface Props {
  code: string;
  language: string;
  failedLine?: number;
}

export function CodeBlock({ code, language, failedLine }: Props): ReactNode {
  const lines = useMemo(() => linesOf(code, language), [code, language]);
  const marked = lines.map<Line>((line) =>
    line.number === failedLine ? { ...line, mark: 'failed' } : line,
  );
  return <CodeLines lines={marked} />;
}

export function JsonBlock({ value }: { value: unknown }): ReactNode {
  const code = JSON.stringify(value, null, 2);
  if (code.length <= MAX_COLORED_CHARS) return <CodeBlock code={code} language="json" />;

  // A payload may have megabytes, and an element for each of its lines would stall the page too.
  return <CodeLines lines={[{ tokens: [{ types: [], content: revealHidden(code) }] }]} />;
}
