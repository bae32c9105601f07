import type { S3ServiceException } from '@aws-sdk/client-s3';
import type { S3Config } from '@bx/config';
import { BxError, messageOf, retrying } from '@bx/contract';
import type { BlobStore } from './blob-store.js';

const BACKOFF = { firstMs: 100, maxMs: 2000, jitter: 0.5 };
const TIMEOUTS = { connectionTimeout: 3000, socketTimeout: 30_000 };

/** The SDK is loaded only where a bucket is configured. */
export async function openS3Store(config: S3Config): Promise<BlobStore> {
  const { endpoint, region, bucket: Bucket, prefix, credentials, patienceMs } = config;
  const { S3 } = await import('@aws-sdk/client-s3');
  const s3 = new S3({
    endpoint,
    region,
    credentials: credentials && { ...credentials }, // The SDK writes on them.
    forcePathStyle: !!endpoint,
    maxAttempts: 1,
    requestHandler: TIMEOUTS,
    // Not every store knows the newer checksums, and the seal shows any change.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
  });

  async function send<T>(request: () => Promise<T>): Promise<T> {
    const deadline = performance.now() + patienceMs;
    const mayRetry = (error: unknown): boolean => mayPass(error) && performance.now() < deadline;
    return retrying(BACKOFF, mayRetry, request).catch((cause: unknown) => {
      const message = `The object store (blobs.s3) is unavailable: ${messageOf(cause)}`;
      throw new BxError('storage_unavailable', message, { cause });
    });
  }

  async function download(Key: string): Promise<Buffer> {
    try {
      const { Body } = await s3.getObject({ Bucket, Key });
      return Buffer.from((await Body?.transformToByteArray()) ?? []);
    } catch (error) {
      if ((error as Error).name === 'NoSuchKey') return Buffer.alloc(0);
      throw error;
    }
  }

  return {
    put: async (name, Body) =>
      void (await send(() => s3.putObject({ Bucket, Key: prefix + name, Body }))),
    get: (name) => send(() => download(prefix + name)),
    delete: async (name) =>
      void (await send(() => s3.deleteObject({ Bucket, Key: prefix + name }))),
  };
}

function mayPass(error: unknown): boolean {
  const status = (error as Partial<S3ServiceException>).$metadata?.httpStatusCode ?? 500;
  return status >= 500 || status === 429;
}
