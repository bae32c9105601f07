import type { Cell, CellOutput, RunEvent, RunSummary } from '@bx/contract';
import { heading, plain, print, styled } from '../terminal.js';
import { describeFailure, describeWait, printCode, printOutcome } from './cell-view.js';

/** Shows a run as it happens. Words that were streamed are not printed a second time. */
export class RunView {
  private streamed = '';
  /** How much of the running cell's output has been shown. */
  private shown = { stdout: 0, stderr: 0 };
  private isInLine = false;

  show(event: RunEvent): void {
    if (event.type === 'text') {
      if (!this.streamed) heading(`Step ${event.step}`);
      this.streamed += event.text;
      return this.write(event.text);
    }
    if (event.type === 'cell.output') return this.showOutput(event);
    if (event.type === 'plan' || event.type === 'run.started') return;
    if (event.type === 'cell.finished') return this.showOutcome(event.cell);

    this.endLine();
    if (event.type === 'warning') return print(styled('yellow', event.message));
    const { streamed } = this;
    this.streamed = '';

    if (event.type === 'text.reset') print(styled('dim', '(The text above was withdrawn.)'));
    if (event.type === 'answer.returned') print(styled('dim', `(Sent back: ${event.reason})`));
    if (event.type === 'compacted') print(styled('dim', '(The conversation was shortened.)'));
    if (event.type === 'cell.started' && !streamed.includes(event.code)) printCode(event.code);
    if (event.type === 'cell.waiting') print(styled('yellow', describeWait(event.cell)));
    if (event.type === 'run.finished') showEnd(event.run, streamed);
  }

  /** A resumed run may send output again. */
  private showOutput({ stream, offset, text }: CellOutput): void {
    const fresh = text.slice(Math.max(0, this.shown[stream] - offset));
    if (!fresh) return;
    if (this.shown.stdout + this.shown.stderr === 0) heading('Output so far');
    this.shown[stream] += fresh.length;
    this.write(fresh);
  }

  private showOutcome(cell: Cell): void {
    this.endLine();
    const { stdout, stderr } = this.shown;
    this.shown = { stdout: 0, stderr: 0 };
    printOutcome({ ...cell, stdout: cell.stdout.slice(stdout), stderr: cell.stderr.slice(stderr) });
  }

  private write(text: string): void {
    process.stdout.write(plain(text));
    this.isInLine = !text.endsWith('\n');
  }

  private endLine(): void {
    if (this.isInLine) print();
    this.isInLine = false;
  }
}

function showEnd(run: RunSummary, streamed: string): void {
  const { id, answer, error, status, steps, usage, script, sessionId } = run;
  // A script's answer is the output that has just been shown.
  if (answer && !script && streamed.trim() !== answer) print(`\n${plain(answer)}`);
  if (error) print(`\n${styled('red', describeFailure(error))}`);

  const cached = usage.cachedInputTokens ? ` (${usage.cachedInputTokens} cached)` : '';
  const cost = usage.cost === undefined ? '' : `, costing ${usage.cost}`;
  const tokens = `${usage.inputTokens} tokens in${cached}, ${usage.outputTokens} out${cost}`;
  const effort = script ? 'with no model' : `after ${steps} model turns; ${tokens}`;
  print(styled('dim', `\nRun ${status} ${effort}. Session ${sessionId}\nRun id ${id}`));
}
