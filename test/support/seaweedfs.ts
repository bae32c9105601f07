import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { eventually } from './eventually.js';
import { freePorts } from './free-ports.js';
import { atEnd, scratchDir, scratchFile } from './scratch.js';

const program = process.env.BX_SEAWEEDFS;
const Bucket = 'bx-blobs';
const credentials = { accessKeyId: 'bx', secretAccessKey: 'a-secret-of-the-store' };
const PORTS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [
  `${part}.port`,
  `${part}.port.grpc`,
]);

/** In CI a missing SeaweedFS is a failure, and no reason to skip. */
export const hasSeaweedFs = !!program || !!process.env.CI;

/** A SeaweedFS of its own on loopback, with one bucket and one key. */
export async function startSeaweedFs() {
  if (!program) throw new Error('There is no SeaweedFS. Run the tests with `npm test`.');
  const [folder, ports] = [scratchDir(), await freePorts(PORTS.length)];
  const key = { accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey };
  const identities = [{ name: 'bx', credentials: [key], actions: ['Admin', 'Read', 'Write'] }];
  const flags = [
    ...PORTS.map((name, at) => `-${name}=${ports[at]}`),
    ...[`-dir=${folder}`, '-ip=127.0.0.1', '-master.peers=none', '-master.telemetry=false'],
    ...['-master.volumeSizeLimitMB=64', '-volume.max=16', '-volume.minFreeSpace=0'],
    ...['-s3', `-s3.config=${scratchFile('s3.json', JSON.stringify({ identities }))}`],
    ...['-s3.port.iceberg=0', `-s3.localSocket=${join(folder, 's3.sock')}`],
    `-filer.localSocket=${join(folder, 'filer.sock')}`,
  ];
  const endpoint = `http://127.0.0.1:${ports[PORTS.indexOf('s3.port')]}`;
  const s3 = new S3({
    endpoint,
    credentials: { ...credentials },
    region: 'us-east-1',
    forcePathStyle: true,
  });

  let server: ChildProcess;
  const start = () =>
    void (server = spawn(program, ['server', ...flags], { cwd: folder, stdio: 'ignore' }));
  const kill = async () => void (server.kill('SIGKILL') && (await once(server, 'exit')));
  start();
  atEnd(kill);
  await eventually(() => s3.createBucket({ Bucket }).catch(() => undefined));

  const names = async () =>
    ((await s3.listObjectsV2({ Bucket })).Contents ?? []).map(({ Key }) => Key!);
  const read = async (Key: string) =>
    Buffer.from(await (await s3.getObject({ Bucket, Key })).Body!.transformToByteArray());
  const write = (Key: string, Body: Buffer) => s3.putObject({ Bucket, Key, Body });
  return { config: { endpoint, bucket: Bucket, credentials }, start, kill, names, read, write };
}
