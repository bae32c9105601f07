import { printJson } from '../terminal.js';
import { connect } from './connection.js';

export async function exportRun({ run }: { run: string }): Promise<void> {
  printJson(await connect().receipt(run));
}
