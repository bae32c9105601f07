import { createInterface, type Interface } from 'node:readline';
import { type BxClient, type FormField, QuestionForm } from '@bx/client';
import { BxError, type InputRequest, messageOf, type NewAnswer } from '@bx/contract';
import { plain, styled } from '../terminal.js';

const YES_OR_NO = new Map([
  ['yes', true],
  ['no', false],
]);

/** Puts a run's or a cell's questions to whoever is at standard input, one at a time. */
export class Asker {
  private readonly seen = new Set<string>();
  private turn = Promise.resolve();
  private input: { reader: Interface; lines: AsyncIterator<string, undefined> } | undefined;
  private isClosed = false;

  constructor(private readonly client: BxClient) {}

  /** Returns at once, since the run may end, or be answered elsewhere, while the person thinks. */
  attendTo(requests: InputRequest[] = []): void {
    for (const request of requests.filter(({ id }) => !this.seen.has(id))) {
      this.seen.add(request.id);
      this.turn = this.turn
        .then(() => this.put(request))
        .catch((error: unknown) => console.error(plain(messageOf(error))));
    }
  }

  close(): void {
    this.isClosed = true;
    this.input?.reader.close();
  }

  private async put(request: InputRequest): Promise<void> {
    if (this.isClosed) return;
    if (request.kind !== 'question') return console.error(styled('yellow', describe(request)));
    for (;;) {
      const answer = await this.read(new QuestionForm(request));
      if (this.isClosed) return;
      try {
        return void (await this.client.answer(request.id, answer));
      } catch (error) {
        if (!(error instanceof BxError && error.code === 'invalid_request')) throw error;
        console.error(styled('red', error.message));
      }
    }
  }

  private async read(form: QuestionForm): Promise<NewAnswer> {
    console.error(`\n${styled('bold', form.text)}`);
    const entered: Record<string, unknown> = {};
    for (const field of form.fields) {
      const choices = field.choices ?? (field.type === 'boolean' ? YES_OR_NO : new Map());
      const labels = [...choices.keys()] as string[];
      // Numbers would be taken for the choices themselves.
      const isNumbered = labels.every((label) => Number.isNaN(Number(label)));
      for (const [place, label] of labels.entries()) {
        console.error(plain(`  ${isNumbered ? `${place + 1}.` : '-'} ${label}`));
      }
      const line = await this.nextLine(promptOf(field));
      if (line === undefined) return { error: 'Nobody is there to answer.' };
      const label = (isNumbered && labels[Number(line) - 1]) || line;
      entered[field.name] = choices === YES_OR_NO ? (YES_OR_NO.get(label) ?? label) : label;
    }
    return { result: form.resultOf(entered) };
  }

  private async nextLine(prompt: string): Promise<string | undefined> {
    if (!process.stdin.isTTY) prompt += '\n';
    process.stderr.write(plain(prompt));
    if (!this.input) {
      const reader = createInterface({ input: process.stdin });
      this.input = { reader, lines: reader[Symbol.asyncIterator]() };
    }
    return (await this.input.lines.next()).value?.trim();
  }
}

function promptOf({ title, description, isRequired }: FormField): string {
  const notes = [description, !isRequired && 'optional'].filter(Boolean).join('; ');
  return [title, notes && `(${notes})`, '> '].filter(Boolean).join(' ');
}

function describe({ name, arguments: { url }, kind }: InputRequest): string {
  return kind === 'tool' ? `Waiting for the tool ${name}.` : `To go on, open ${String(url)}`;
}
