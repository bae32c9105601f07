// A thread that runs cells, one at a time, each in a new WebAssembly instance.

import { parentPort, workerData } from 'node:worker_threads';
import type { Job, ThreadData, ThreadMessage, Turn } from '../messages.js';
import { CellRun } from './cell-run.js';
import { Machine } from './machine.js';

/** Instances are freed only by a collection, which an idle thread would never start. */
const COLLECT_AFTER_MS = 500;

const data = workerData as ThreadData;
const firstImage = await Machine.firstImage(data.modules);
const collection = setTimeout(() => globalThis.gc?.(), COLLECT_AFTER_MS);

function post(message: ThreadMessage): void {
  const isOwn = 'image' in message && message.image !== firstImage;
  parentPort?.postMessage(message, isOwn ? [message.image.heap.memory.buffer as ArrayBuffer] : []);
}

let running: CellRun | undefined;

parentPort?.on('message', (job: Job | { turn: Turn }) => {
  if ('turn' in job) return running?.receive(job.turn);
  const cell = (running = new CellRun({ ...job, image: job.image ?? firstImage }, data, post));
  void cell.run().then(() => {
    if (running === cell) running = undefined;
    collection.refresh();
  });
});
post({ ready: true });
