import type { RunEvent } from '@bx/api';
import { heading, plain, print, styled } from '../terminal.js';
import { describeFailure, describeWait, printCode, printOutcome } from './cell-view.js';

/** Shows a run as it happens. Words that were streamed are not printed a second time. */
export class RunView {
  private streamed = '';

  show(event: RunEvent): void {
    if (event.type === 'text') {
      if (!this.streamed) heading(`Step ${event.step}`);
      this.streamed += event.text;
      process.stdout.write(plain(event.text));
      return;
    }
    if (event.type === 'plan' || event.type === 'run.started') return;

    const { streamed } = this;
    this.streamed = '';
    if (streamed && !streamed.endsWith('\n')) print();

    if (event.type === 'text.reset') print(styled('dim', '(The text above was withdrawn.)'));
    if (event.type === 'warning') print(styled('yellow', event.message));
    if (event.type === 'cell.started' && !streamed.includes(event.code)) printCode(event.code);
    if (event.type === 'cell.waiting') print(styled('yellow', describeWait(event.cell)));
    if (event.type === 'cell.finished') printOutcome(event.cell);
    if (event.type !== 'run.finished') return;

    const { answer, error, status, steps, usage, sessionId } = event.run;
    if (answer && streamed.trim() !== answer) print(`\n${plain(answer)}`);
    if (error) print(`\n${styled('red', describeFailure(error))}`);
    const tokens = `${usage.inputTokens} tokens in, ${usage.outputTokens} out`;
    print(
      styled('dim', `\nRun ${status} after ${steps} model turns; ${tokens}. Session ${sessionId}`),
    );
  }
}
