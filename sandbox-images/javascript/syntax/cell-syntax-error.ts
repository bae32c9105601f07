export class CellSyntaxError extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }

  /** Walking a tree that is deep enough overflows the stack. Anything else is our own fault. */
  static from(error: unknown): CellSyntaxError {
    if (error instanceof CellSyntaxError) return error;
    if (error instanceof RangeError) return new CellSyntaxError('The code is nested too deeply.');
    throw error;
  }

  report(code: string): { code: string; message: string; line?: number; traceback?: string } {
    const { line } = this;
    const message = `SyntaxError: ${this.message.slice(0, 500)}`;
    const traceback = line ? `Line ${line}:\n    ${sourceLine(code, line)}` : undefined;
    return { code: 'syntax_error', message, line, traceback };
  }
}

export function sourceLine(code: string, line: number): string {
  const text = code.split(/\r\n|[\r\n\u2028\u2029]/)[line - 1] ?? '';
  return text.trim().slice(0, 200).toWellFormed();
}
